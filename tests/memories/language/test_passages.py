import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.passages import split_passages


def passages(text):
    return [text[start:end] for start, end in split_passages(text)]


def test_ordinary_message_is_one_passage():
    text = (
        "I moved to Lisbon last spring. The flat is small, but it is near the river, and my sister visits often. " * 2
    )
    assert passages(text) == [text]


@pytest.mark.parametrize("sentence", ["Dr. Lee paid 3.50 for the tea. ", "我上周去了杭州，见到了老同学。"])
def test_long_text_is_cut_at_sentence_ends(sentence):
    parts = passages(sentence * 100)
    assert len(parts) > 5
    assert all(part.replace(sentence, "") == "" for part in parts)


@pytest.mark.parametrize("unit", ["a", "字", " ", "word ", "1"])
def test_text_without_sentences_is_still_cut(unit):
    assert len(passages(unit * 60_000)) > 1


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=40), st.integers(1, 60))
def test_passages_cover_the_text_exactly(unit, repeats):
    parts = passages(unit * repeats)
    assert "".join(parts) == unit * repeats
    assert all(parts)
