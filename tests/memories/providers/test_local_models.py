"""A tiny BERT with random weights, checked against a plain numpy forward pass."""

import json
import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from memories.providers import bert_graph
from memories.providers.embedder import EmbedderUnavailable
from memories.providers.loading import EmbedderConfig, load_embedder

WIDTH, HEADS = 64, 4
CONFIG = {"model_type": "bert", "num_hidden_layers": 2, "num_attention_heads": HEADS, "max_position_embeddings": 16}
WORDS = ["?", "query:", "passage:", "tea", "is", "hot", "green"]
TEXT = "green tea is hot"


def write_model(folder, seed=0):
    random = np.random.default_rng(seed)
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for table, rows in {"word": len(WORDS), "position": 16, "token_type": 2}.items():
        shapes[f"embeddings.{table}_embeddings"] = (rows, WIDTH)
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{part}"] = (WIDTH, WIDTH)
        shapes[f"{layer}.intermediate.dense"], shapes[f"{layer}.output.dense"] = (96, WIDTH), (WIDTH, 96)
        shapes[f"{layer}.attention.output.LayerNorm"] = shapes[f"{layer}.output.LayerNorm"] = (WIDTH,)
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal("LayerNorm" in name, 0.12, shape).astype(np.float32)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0]).astype(np.float32)
    folder.mkdir(exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    vocabulary = {"type": "WordLevel", "unk_token": "?", "vocab": {word: WORDS.index(word) for word in WORDS}}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": vocabulary,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def reference_tokens(folder, text):
    weights = load_file(folder / "model.safetensors")

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalize(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    ids = [WORDS.index(word) for word in text.split()]
    word, position, kind = (weights[f"embeddings.{t}_embeddings.weight"] for t in ("word", "position", "token_type"))
    x = normalize(word[ids] + position[: len(ids)] + kind[0], "embeddings.LayerNorm")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1)
            for part in ("query", "key", "value")
        )
        scores = np.exp(np.einsum("ihd,jhd->hij", query, key) / math.sqrt(WIDTH / HEADS))
        attended = np.einsum("hij,jhd->ihd", scores / scores.sum(-1, keepdims=True), value).reshape(x.shape)
        x = normalize(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output.LayerNorm")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = normalize(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
    return x


def assert_same_direction(vector, reference):
    assert vector @ reference / np.linalg.norm(reference) > 0.999


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path / "tiny")


@pytest.fixture
def load(tmp_path):
    return lambda model, **options: load_embedder(EmbedderConfig(str(model), tmp_path / "cache", **options))


@pytest.fixture
def hub(folder, monkeypatch):
    """Serves `folder` as every hub model, and lists the calls made."""
    calls = []

    def model_info(model, **_):
        calls.append("info")
        names = [path.relative_to(folder).as_posix() for path in folder.rglob("*.*")]
        return SimpleNamespace(sha="abc", siblings=[SimpleNamespace(rfilename=name) for name in names])

    def download(model, name, *, local_dir, **_):
        calls.append(name)
        (local_dir / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(folder / name, local_dir / name)

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return calls


def set_pooling(folder, flag):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({flag: True, "pooling_mode_mean_tokens": False}))


def test_built_graph_matches_the_full_precision_model(folder, load):
    assert_same_direction(load(folder).embed_passages([TEXT])[0], reference_tokens(folder, TEXT).mean(axis=0))


def test_cls_pooling_is_read_from_the_model(folder, load):
    set_pooling(folder, "pooling_mode_cls_token")
    assert_same_direction(load(folder).embed_passages([TEXT])[0], reference_tokens(folder, TEXT)[0])


def test_unknown_pooling_is_refused(folder, load):
    set_pooling(folder, "pooling_mode_max_tokens")
    with pytest.raises(EmbedderUnavailable, match="pools by 'max'"):
        load(folder)


def test_e5_models_get_their_prefixes(folder, load, hub):
    embedder = load("acme/e5-small")
    for embed, prefix in ((embedder.embed_queries, "query:"), (embedder.embed_passages, "passage:")):
        assert_same_direction(embed([TEXT])[0], reference_tokens(folder, f"{prefix} {TEXT}").mean(axis=0))


def test_new_weights_in_a_folder_are_a_new_model(folder, load):
    first = load(folder).model_id
    assert load(folder).model_id == first
    assert load(write_model(folder, seed=1)).model_id != first


def test_onnx_weights_are_fetched_with_their_external_data(folder, load, hub):
    expected = reference_tokens(folder, TEXT).mean(axis=0)
    (folder / "onnx").mkdir()
    bert_graph.build_bert(weights=folder / "model.safetensors", config=CONFIG, target=folder / "onnx/model.onnx")
    (folder / "model.safetensors").unlink()
    for model in ("acme/tiny", folder):
        assert_same_direction(load(model).embed_passages([TEXT])[0], expected)
    assert "onnx/model.onnx_data" in hub


def test_racing_and_later_loads_ask_the_hub_once(load, hub):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(load, ["acme/tiny"] * 3))
    load("acme/tiny")
    assert hub.count("info") == 1


def test_interrupted_build_is_started_again(folder, load, hub):
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(EmbedderUnavailable, match="could not be loaded"):
        load("acme/tiny")
    write_model(folder)
    assert load("acme/tiny").embed_queries([TEXT]).shape == (1, WIDTH)


def test_bad_configuration_names_its_cause(folder, load):
    with pytest.raises(EmbedderUnavailable, match="neither a folder nor"):
        load(folder / "absent")
    with pytest.raises(EmbedderUnavailable, match="64 dimensions, not 8"):
        load(folder, dimensions=8)
    (folder / "model.safetensors").unlink()
    with pytest.raises(EmbedderUnavailable, match="neither ONNX weights"):
        load(folder)
