import json
from datetime import datetime, timedelta

from django.utils import timezone

PLAN = {"user_id": "u1", "key": "plan", "value": "gold", "content": "The plan is gold."}


def ahead(**time):
    return (timezone.now() + timedelta(**time)).isoformat()


def test_a_value_that_does_not_hold_yet_is_refused_and_replaces_nothing(api):
    current = api.remember("The plan is silver.", key="plan", value="silver")["memory"]
    later = {"valid_from": ahead(days=30)}

    refusals = [
        api.post("memories/", PLAN | later, status=400),
        api.patch(f"memories/{current['id']}/", later, status=400),
    ]

    assert [refusal["errors"][0]["field"] for refusal in refusals] == ["valid_from"] * 2
    assert [(each["value"], each["valid_from"]) for each in api.memories()] == [("silver", current["valid_from"])]


def test_the_preview_of_an_import_names_a_row_that_does_not_hold_yet(api):
    preview = api.post("imports/preview/", json.dumps(PLAN | {"valid_from": ahead(days=30)}).encode() + b"\n")

    assert [problem["field"] for problem in preview["problems"]] == ["valid_from"]


def test_a_clock_that_runs_a_little_ahead_means_now(api):
    memory = api.post("memories/", PLAN | {"valid_from": ahead(minutes=4)})["memory"]

    assert datetime.fromisoformat(memory["valid_from"]) <= timezone.now()
