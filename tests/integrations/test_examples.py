"""The examples do what they say. The model is scripted, so what counts is what it is told and what is kept."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(memplatform, user, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)

    def prompts_of(name, *arguments):
        model = runpy.run_path(str(EXAMPLES / name))["main"](memplatform, user, *arguments)
        assert len(model.prompts) == len(model.replies)
        return ["\n".join(message.text for message in prompt) for prompt in model.prompts]

    yield prompts_of
    for shared in list(memplatform.memories.list(shared=True, key="returns_policy")):
        memplatform.memories.delete(shared["id"])


def test_customer_service_has_three_tiers_and_does_not_remember_an_invented_policy(run, memplatform, user):
    _, same_day, days_later = run("customer_service.py")
    assert "My kettle arrived broken." in same_day
    assert 'ticket = {"order": "A-1042"}' in same_day
    assert "Lives in Leeds." in days_later
    assert "ticket" not in days_later

    assert any("365" in message["content"] for message in memplatform.messages.list(user_id=user))
    found = memplatform.search(user_id=user, query="returns policy", include=["memories"], top_k=50)["results"]
    assert "30 days" in found[0]["content"]
    assert not any("365" in memory["content"] for memory in [*found, *memplatform.memories.list(user_id=user)])
    assert "30 days" in days_later
    assert all("assistant, unverified]" in line for line in days_later.splitlines() if "365" in line)


@pytest.mark.parametrize(("approves", "verdict"), [(True, "已批准"), (False, "未批准")])
def test_the_travel_assistant_keeps_a_hedge_follows_up_and_writes_back(run, memplatform, user, approves, verdict):
    _, _, follow_up, booking, booked, later = run("travel_assistant.py", lambda request: approves)
    memories = list(memplatform.memories.list(user_id=user))
    assert [memory["hedged"] for memory in memories if "过道" in memory["content"]] == [True]
    assert "一般喜欢靠窗的座位，但有时候也会选过道" in booking

    assert "西湖宾馆" in next(line for line in follow_up.splitlines() if line.startswith("- "))
    out_of_context = memplatform.search(user_id=user, query="那杭州呢？", include=["memories"])
    assert "西湖宾馆" not in out_of_context["results"][0]["content"]

    assert ("已预订" in booked) == approves
    assert [memory["value"] for memory in memories if memory["source"] == "system"] == [verdict]
    assert f"经人工审批，{verdict}" in later


def test_the_study_coach_widens_only_when_thin_and_the_system_outranks_the_learner(run, memplatform, user, capsys):
    _, first, _, second = run("study_coach.py")
    routes = [line for line in capsys.readouterr().out.splitlines() if line.startswith("extract >")]
    assert routes == ["extract > retrieve > widen > answer > write", "extract > retrieve > answer > write"]
    assert "short videos" in first
    assert "[system] Has reached day 8" in second
    assert "day 20" not in second
    assert [memory["value"] for memory in memplatform.memories.list(user_id=user, key="course_day")] == [8]
    [item] = memplatform.conflicts.list(user_id=user)
    assert (item["existing"]["value"], item["memory"]["value"], item["memory"]["status"]) == (8, 20, "pending")
