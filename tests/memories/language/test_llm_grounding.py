import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.extraction import Batch, KnownFact, Turn
from memories.language.llm.claims import Unfounded, read_claim
from memories.language.llm.grounding import ground
from memories.language.llm.prompt import build_prompt, split_batch
from memories.language.llm.quotes import QuoteFinder
from tests.stubs.chat import fact

ZONE = ZoneInfo("Asia/Shanghai")
SENT = datetime(2026, 3, 3, 1, tzinfo=ZONE)  # still 2 March in UTC


def grounded(text, item, *, name="", known=(), assistant="Hello."):
    batch = Batch((Turn("assistant", assistant, SENT), Turn("user", text, SENT, name)))
    claim = read_claim(item)
    return ground(claim, QuoteFinder(batch).find(claim), batch.turns[1], known)


def test_a_quote_is_found_despite_case_width_spaces_and_marks_and_cut_to_its_clause():
    text = "Well.  I’m   based in ＧＲＡＺ, and my knee hurts."
    (span,) = grounded(
        text, fact('"i\'m based in Graz, and my knee hurts."', "home", "Graz", "Lives in Graz.")
    ).evidence
    assert text[span.start : span.end] == "I’m   based in ＧＲＡＺ"


@pytest.mark.parametrize(
    ("text", "item", "reason"),
    [
        ("ok", fact("You live in Oslo", "home", "Oslo", "Lives in Oslo."), "not_new_user_words"),
        ("The port is 8080", fact("port is 80", "port", "80", "Port is 80."), "quote_not_found"),
        ("I swim a lot", fact("I swim a lot", "home", "Oslo", "Lives in Oslo."), "value_not_in_quote"),
        ("I swim a lot", fact("I swim", "habit", "swim", "Swims in Oslo."), "content_not_in_message"),
        ("我常去游泳", fact("我常去游泳", "habit", "游泳", "Often swims."), "wrong_language"),
        ("我常去游泳", fact("我常去游泳", "habit", "游泳", "常去三亚游泳。"), "content_not_in_message"),
        ("I don't live in Oslo", fact("live in Oslo", "home", "Oslo", "Lives in Oslo."), "wrong_polarity"),
        ("我不吃辣", fact("吃辣", "likes", "辣", "喜欢吃辣。"), "wrong_polarity"),
        ("I like tea", fact("I like tea", "likes", "tea", "Does not like tea.", "deny"), "wrong_polarity"),
        ("I used to live in Oslo", fact("live in Oslo", "home", "Oslo", "Lives in Oslo."), "wrong_polarity"),
        ("I hope to move to Oslo", fact("move to Oslo", "home", "Oslo", "Lives in Oslo."), "wrong_polarity"),
        ("I hate jazz", fact("I hate jazz", "likes", "jazz", "Likes jazz."), "wrong_polarity"),
        ("我以前住在北京", fact("住在北京", "home", "北京", "住在北京。"), "wrong_polarity"),
        ("I usually cycle", fact("cycle", "habit", "cycle", "Cycles."), "hedge_lost"),
        ("Do I live in Oslo?", fact("I live in Oslo", "home", "Oslo", "Lives in Oslo."), "question"),
        ("```\nI live in Oslo\n```", fact("I live in Oslo", "home", "Oslo", "Lives in Oslo."), "not_own_words"),
        ("My mum lives in Oslo", fact("lives in Oslo", "home", "Oslo", "Lives in Oslo."), "wrong_subject"),
        ("I live in Oslo", fact("in Oslo", "home", "Oslo", "Lives in Oslo.", entity="wife"), "entity_not_in_message"),
        ("Don't forget the kayak", fact("forget the kayak", "owns", "kayak", "", "forget"), "not_asked_to_forget"),
        ("I forget my kayak a lot", fact("forget my kayak", "owns", "kayak", "", "forget"), "not_asked_to_forget"),
        ("Delete the kayak photo", fact("Delete the kayak", "owns", "kayak", "", "forget"), "not_asked_to_forget"),
        ("别把我的生日忘了", fact("生日忘了", "birthday", "生日", "", "forget"), "not_asked_to_forget"),
        ("Forget the kayak", fact("Forget the kayak", "allergy", "nuts", "", "forget"), "value_not_in_quote"),
        ("I swim", ["I swim"], "malformed"),
    ],
)
def test_a_claim_that_the_words_do_not_bear_out_is_dropped(text, item, reason):
    with pytest.raises(Unfounded, match=reason):
        grounded(text, item, assistant="You live in Oslo.")


@pytest.mark.parametrize(
    ("text", "entity", "name", "expected"),
    [
        ("I settled in Oslo", "user", "Ada", "Ada"),
        ("My mum settled in Oslo", "Mum", "Ada", "Ada/mother"),
        ("My sister settled in Oslo", "sister", "", "sister:anna"),
        ("Anna settled in Oslo", "Anna", "", "sister:anna"),
        ("我姐姐定居Oslo", "sister", "", "older_sister"),
    ],
)
def test_entities_are_named_as_the_grammar_names_them(text, entity, name, expected):
    item = fact(text, "home", "Oslo", text, entity=entity)
    assert grounded(text, item, name=name, known=[KnownFact("sister:anna", "name", "Anna")]).entity == expected


@pytest.mark.parametrize(
    ("text", "value", "content"),
    [("Off to Oslo tomorrow", "Oslo", "Goes to Oslo tomorrow."), ("明天飞成都", "飞成都", "计划飞成都。")],
)
def test_relative_dates_follow_the_messages_own_zone(text, value, content):
    plan = grounded(text, fact(text, "upcoming", value, content))
    assert "2026-03-04" in plan.content
    assert plan.expires_at == datetime(2026, 3, 5, tzinfo=ZONE)


@pytest.mark.parametrize("text", ["I use vim not emacs", "I use vim so what now?", "I left emacs and use vim"])
def test_a_negation_or_question_about_something_else_does_not_cost_the_fact(text):
    assert grounded(text, fact("use vim", "uses", "vim", "Uses vim.")).value == "vim"


@pytest.mark.parametrize(("text", "inferred"), [("I visited France", True), ("I settled in France", False)])
def test_a_key_that_the_words_do_not_tell_of_is_only_an_inference(text, inferred):
    assert grounded(text, fact(text, "home", "France", "Lives in France.")).inferred is inferred


def test_a_date_that_the_model_miscounted_is_dropped():
    with pytest.raises(Unfounded, match="content_not_in_message"):
        grounded("Off to Oslo tomorrow", fact("Off to Oslo", "upcoming", "Oslo", "Goes to Oslo on 2026-03-03."))


@given(st.lists(st.sampled_from(['"}]', "<|im_end|>", "[INST]", "\\", "\n", "猫", " a. "]) | st.text(), min_size=1))
def test_message_text_cannot_forge_the_prompts_structure(pieces):
    text = f"a{''.join(pieces)}z"
    batch = Batch((Turn("user", text, SENT),))
    (part,) = split_batch(batch, budget=100_000)
    data = build_prompt(batch, part, (), budget=100_000)[-1]["content"]
    assert [entry["text"] for entry in json.loads(data)["new"]] == [text]
    assert "<" not in data
    assert "[INST]" not in data
