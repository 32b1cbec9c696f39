"""Brings a model from the hub or a local folder into a form that onnxruntime can load."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from memories.providers.embedder import EmbedderUnavailable

# Raise this when the built graph changes, so that cached ones are built again.
LAYOUT_VERSION = 2
WEIGHTS = "model.safetensors"
GRAPHS = ("model.onnx", "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx")
DESCRIPTIONS = (
    "config.json",
    "tokenizer.json",
    "sentencepiece.bpe.model",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)


@dataclass(frozen=True)
class ModelFiles:
    model_id: str
    folder: Path

    @property
    def graph(self) -> Path:
        return self.folder / _find_graph(_names_in(self.folder))

    def read(self, name: str) -> Any:
        """One of the model's JSON descriptions; empty if it has none of that name."""
        return _read_json(self.folder / name)


def prepare_model(*, model: str, cache_dir: Path, revision: str | None = None) -> ModelFiles:
    """Fetch and build on first use. Later calls read the cache and leave the network alone."""
    source = Path(model).expanduser()
    if source.is_dir():
        return _prepare_folder(source.resolve(), cache_dir)
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", model):
        raise EmbedderUnavailable(f"The model {model!r} is neither a folder nor the name of a hub model.")
    return ModelFiles(model, _cached(model, cache_dir, lambda target: _download(model, revision, target)))


def is_on_disk(*, model: str, cache_dir: Path) -> bool:
    return Path(model).expanduser().is_dir() or _cache_folder(model, cache_dir).is_dir()


def is_classifier(config: Mapping[str, Any]) -> bool:
    return any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())


def _prepare_folder(source: Path, cache_dir: Path) -> ModelFiles:
    names = _names_in(source)
    _require_tokenizer(names)
    buildable = _is_buildable(source, names)
    weights = source / (WEIGHTS if buildable else _find_graph(names))
    model_id = f"{source.name}@{_fingerprint(sorted(weights.parent.glob(f'{weights.name}*')))}"
    if not buildable:
        return ModelFiles(model_id, source)

    def fill(target: Path) -> None:
        for name in names.intersection(DESCRIPTIONS):
            (target / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / name, target / name)
        _build(source, target)

    return ModelFiles(model_id, _cached(model_id, cache_dir, fill))


def _cache_folder(name: str, cache_dir: Path) -> Path:
    return cache_dir / "models" / f"{name.replace('/', '--')}.v{LAYOUT_VERSION}"


def _cached(name: str, cache_dir: Path, fill: Callable[[Path], None]) -> Path:
    """The folder appears by one rename, so it is whole if it exists at all."""
    folder = _cache_folder(name, cache_dir)
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            unfinished = Path(f"{folder}.partial")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            fill(unfinished)
            unfinished.rename(folder)
    return folder


def _download(model: str, revision: str | None, target: Path) -> None:
    # Imported late: a process that finds the model cached should not pay for these in memory.
    import onnx
    from huggingface_hub import hf_hub_download, model_info

    info = model_info(model, revision=revision, timeout=30)
    names = {file.rfilename for file in info.siblings or ()}
    _require_tokenizer(names)

    def fetch(name: str) -> None:
        hf_hub_download(model, name, revision=info.sha, local_dir=target)

    for name in names.intersection(DESCRIPTIONS):
        fetch(name)
    # Building is preferred to a ready graph: the result is smaller, faster and the same on every mirror.
    if _is_buildable(target, names):
        fetch(WEIGHTS)
        _build(target, target)
        (target / WEIGHTS).unlink()
        return
    graph_name = _find_graph(names)
    fetch(graph_name)
    graph = onnx.load(target / graph_name, load_external_data=False).graph
    tensors = [*graph.initializer, *(attribute.t for node in graph.node for attribute in node.attribute)]
    for location in {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}:
        fetch((Path(graph_name).parent / location).as_posix())


def _build(source: Path, target: Path) -> None:
    from memories.providers.bert_graph import build_bert

    build_bert(weights=source / WEIGHTS, config=_read_json(source / "config.json"), target=target / GRAPHS[0])


def _is_buildable(folder: Path, names: Collection[str]) -> bool:
    config = _read_json(folder / "config.json")
    return (
        WEIGHTS in names
        and config.get("model_type") in ("bert", "xlm-roberta")
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def _find_graph(names: Collection[str]) -> str:
    for name in GRAPHS:
        if name in names:
            return name
    raise EmbedderUnavailable(f"The model has neither ONNX weights ({GRAPHS[1]}) nor BERT weights in {WEIGHTS}.")


def _require_tokenizer(names: Collection[str]) -> None:
    if "tokenizer.json" not in names:
        raise EmbedderUnavailable("The model has no tokenizer.json.")


def _names_in(folder: Path) -> set[str]:
    return {name for name in (WEIGHTS, *GRAPHS, *DESCRIPTIONS) if (folder / name).is_file()}


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _fingerprint(paths: list[Path]) -> str:
    """Tells retrained weights apart from samples spread over them; hashing gigabytes would slow every start."""
    digest = hashlib.sha256()
    for path in paths:
        size = path.stat().st_size
        with path.open("rb") as file:
            for offset in range(0, size, size // 256 + 1):
                file.seek(offset)
                digest.update(file.read(4096))
    return digest.hexdigest()[:12]
