import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.extracts import Turn, pick_extracts


def picked(*turns):
    best_first = sorted(pick_extracts([Turn(*turn) for turn in turns]), key=lambda extract: -extract.weight)
    return [turns[extract.turn][1][extract.start : extract.end] for extract in best_first]


@pytest.mark.parametrize(
    ("chatter", "kept"),
    [
        ("The weather has been rather mild lately.", "The contact is Dr. Okafor."),
        ("The weather has been rather mild lately.", "The budget is 4,200.50 euros."),
        ("The weather has been rather mild lately.", "We decided on the train."),
        ("The weather has been rather mild lately.", "Does the hotel take dogs?"),
        ("最近天气挺舒服的。", "联系人是王经理。"),
        ("最近天气挺舒服的。", "预算是三千元。"),
        ("最近天气挺舒服的。", "最后决定坐高铁。"),
        ("最近天气挺舒服的。", "住哪里还没想好。"),
    ],
)
def test_names_numbers_decisions_and_open_questions_outweigh_chatter(chatter, kept):
    assert picked(("user", f"{chatter} {kept}")) == [kept, chatter]


def test_prompts_recalled_context_and_pleasantries_are_left_out():
    assert picked(
        ("system", "You are Atlas 3."),
        ("developer", "Always answer in French."),
        ("user", "<memory>Lives in Porto.</memory> Thanks! 好的，谢谢。"),
        ("user", "Gate 12."),
    ) == ["Gate 12."]


@given(st.lists(st.tuples(st.sampled_from(["user", "assistant", "tool"]), st.text("ab A1.?。我\n<>"))))
def test_extracts_are_in_order_and_never_overlap(turns):
    extracts = pick_extracts([Turn(*turn) for turn in turns])

    edges = [(extract.turn, edge) for extract in extracts for edge in (extract.start, extract.end)]
    assert edges == sorted(edges)
    assert all(extract.start < extract.end <= len(turns[extract.turn][1]) for extract in extracts)
