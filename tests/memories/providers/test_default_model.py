from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from django.conf import settings
from tokenizers import Tokenizer

from memories.embedding import get_embedder
from memories.language.passages import split_passages
from memories.providers.loading import DEFAULT_MODEL
from memories.providers.model_files import prepare_model
from memories.providers.tokenizing import load_tokenizer

FACTS = ["我对花生过敏。", "I drive a red Toyota.", "My daughter plays the violin every evening after school."]


@pytest.fixture(scope="module")
def folder():
    get_embedder()
    return prepare_model(model=DEFAULT_MODEL, cache_dir=Path(settings.MEMPLATFORM_CACHE_DIR)).folder


def test_question_finds_its_fact_across_languages():
    questions = get_embedder().embed_queries(["What am I allergic to?", "我开什么车？", "Which instrument?"])
    assert (questions @ get_embedder().embed_passages(FACTS).T).argmax(axis=1).tolist() == [0, 1, 2]


def test_vector_depends_on_neither_its_batch_nor_other_threads():
    embedder = get_embedder()
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: embedder.embed_passages([text]), FACTS * 4)))
    np.testing.assert_allclose(alone, embedder.embed_passages(FACTS * 4), atol=1e-6)


def test_any_text_gets_a_unit_vector():
    vectors = get_embedder().embed_passages(["", "\0", "a\ud800", "🙂", "word " * 50_000])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert get_embedder().embed_passages([]).shape == (0, 384)


def test_small_tokenizer_agrees_with_the_published_one(folder):
    published = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    tokenize = load_tokenizer(folder, window=128)
    for text in [*FACTS, "Ｆｕｌｌ  width\n🙂 café 𓀀", "long " * 500]:
        assert tokenize(text) == published.encode(text).ids


@pytest.mark.parametrize("sentence", [*FACTS, "Order 88213-AX shipped on 2025-03-14 (€41.90). "])
def test_passages_fit_the_window(folder, sentence):
    text = f"{sentence} " * 60
    tokenize = load_tokenizer(folder, window=10_000)
    assert max(len(tokenize(text[start:end])) for start, end in split_passages(text)) <= 128
