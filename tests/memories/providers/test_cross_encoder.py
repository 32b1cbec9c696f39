from pathlib import Path

import pytest
from django.conf import settings
from tokenizers import Tokenizer

from memories.providers import DEFAULT_RERANKER
from memories.providers.model_files import prepare_model
from memories.providers.reranker import RerankerUnavailable, load_reranker
from memories.providers.tokenizing import load_pair_tokenizer

QUESTION = "How many people live in Berlin?"
TEXTS = ["Berlin has 3,520,031 inhabitants.", "柏林有三百五十万人口。", "Berlin is famous for its museums."]


def load(model):
    return load_reranker(model=model, cache_dir=Path(settings.MEMPLATFORM_CACHE_DIR))


@pytest.fixture(scope="module")
def reranker():
    return load(DEFAULT_RERANKER)


def test_an_answer_in_either_language_beats_a_text_on_the_same_subject(reranker):
    english, chinese, other = reranker.score(QUESTION, TEXTS)
    assert min(english, chinese) > 3 > 0 > other


def test_a_score_does_not_depend_on_the_other_texts(reranker):
    assert reranker.score(QUESTION, TEXTS)[1:2] == reranker.score(QUESTION, TEXTS[1:2])


def test_any_text_can_be_scored(reranker):
    assert len(reranker.score("why " * 5000, ["", "\ud800\x00", "很长" * 5000])) == 3


def test_a_pair_is_laid_out_as_the_models_own_tokenizer_does_it():
    folder = prepare_model(model=DEFAULT_RERANKER, cache_dir=Path(settings.MEMPLATFORM_CACHE_DIR).expanduser()).folder
    own = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    ids, _ = load_pair_tokenizer(folder, first=64, second=64, segments=1)(QUESTION, TEXTS[0])
    assert ids == own.encode(f"{QUESTION}</s></s>{TEXTS[0]}").ids


def test_an_embedding_model_is_refused():
    with pytest.raises(RerankerUnavailable, match="not a cross-encoder"):
        load(settings.MEMPLATFORM_EMBEDDING_MODEL)
