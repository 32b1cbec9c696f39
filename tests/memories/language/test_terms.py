import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.terms import terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("running", "She runs daily"),
        ("buy", "I bought a kayak"),
        ("Ada", "Ada’s bicycle"),
        ("cafe", "Le CAFÉ"),
        ("django", "用Ｄｊａｎｇｏ写后台"),
        ("猫", "养了一只猫"),
        ("成都", "我在成都工作"),
        ("8080", "端口是8080。"),
        ("8080", "localhost:8080"),
        ("iphone 13", "iPhone13"),
        ("time out", "time-out"),
        ("москва", "Я живу: МОСКВА"),
        ("दिल्ली", "मैं दिल्ली में हूँ"),
        ("القاهرة", "أعيش في القاهرة"),
        ("서울", "서울에서 살아요"),
        ("ラーメン", "ラーメンが好き"),
        ("แมว", "ฉันชอบแมวมาก"),
        ("🐱", "my 🐱!"),
    ],
)
def test_a_query_finds_its_words_in_any_script_or_form(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


def test_stop_words_and_contractions_leave_nothing():
    assert terms("I don't, and we're not what they've been") == []


def test_chinese_gives_characters_and_pairs_without_lone_particles():
    assert sorted(terms("我的猫")) == ["猫", "的猫"]


def test_a_code_is_kept_whole_beside_its_parts():
    assert {"10.0.0.1", "gpt-4o", "gpt"} <= set(terms("Ping 10.0.0.1, then gpt-4o."))


def test_marks_do_not_split_a_word():
    assert terms("दिल्ली") == ["दिल्ली"]


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters()))
def test_any_text_gives_terms_that_can_be_stored(text):
    assert all(term.encode() and " " not in term for term in terms(text))


@settings(derandomize=True, max_examples=400)
@given(st.lists(st.sampled_from([*"-.:,' \n", "went", "the", "Cats", "don't", "a" * 39, "ing"])).map("".join))
def test_plain_prose_gives_the_same_terms_as_any_other_text(text):
    assert [*terms(text), "茶"] == terms(f"{text} 茶")
