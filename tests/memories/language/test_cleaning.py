from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.cleaning import clean_json, clean_text, message_text


def test_words_do_not_fuse_and_the_rest_is_kept():
    assert clean_text("green\0tea\ud83dcup\t你好🙂\r\n") == "green tea\ufffdcup\t你好🙂\r\n"


def test_surrogate_pair_becomes_its_character():
    assert clean_text("\ud83d" + "\ude42") == "🙂"


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["Cs"]) | st.sampled_from("\0a字")))
def test_any_text_becomes_storable(text):
    assert b"\0" not in clean_text(text).encode()


def test_json_is_cleaned_in_keys_and_values():
    assert clean_json({"a\0b": ["\udc00", 1, None, float("nan")]}) == {"a b": ["\ufffd", 1, None, None]}


def test_only_text_parts_make_a_message():
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    assert message_text([{"type": "text", "text": "a\0b"}, image, "c", {"type": "text", "text": None}]) == "a b\nc"
    assert message_text(None) == ""
    assert message_text("plain") == "plain"
