import json
from io import BytesIO, StringIO, TextIOWrapper

import pytest
from django.core.management import CommandError, call_command

from tenants.models import Tenant

pytestmark = pytest.mark.usefixtures("db")

TEXTS = ["I live in Lisbon.", "我对花生过敏。", *(f"Parcel {number} left the depot." for number in range(12))]


@pytest.fixture
def data_set(tmp_path):
    messages = [{"id": f"m{at}", "session": f"s{at // 7}", "text": text} for at, text in enumerate(TEXTS)]
    messages.append({"id": "prompt", "role": "system", "text": "The parrot is green."})
    questions = [
        {"question": "Where do I live?", "evidence": ["m0"], "category": "easy"},
        {"question": "我对什么过敏？", "evidence": ["m1", "prompt"], "category": "easy"},
        {"question": "What colour is the parrot?", "evidence": ["prompt"], "category": "unanswerable"},
    ]
    path = tmp_path / "set.jsonl"
    path.write_text(json.dumps({"user": "ada", "messages": messages, "questions": questions}))
    return path


def run(*arguments):
    call_command("eval", *arguments, stdout=(output := StringIO()), stderr=StringIO())
    return output.getvalue()


def test_it_scores_a_data_set_and_leaves_no_tenant(data_set):
    report = json.loads(run(data_set, "--json"))
    assert (report["hit@5"], report["recall@5"], report["recall@10"]) == (0.6667, 0.5, 0.5)
    assert (report["categories"]["easy"]["hit@5"], report["warnings"]) == (1, [])
    assert run(data_set).splitlines()[3].split() == ["3", "0.667", "0.500", "0.500", "all"]
    assert not Tenant.objects.filter(slug__startswith="evaluation").exists()


def test_an_interrupted_run_leaves_no_tenant(data_set, monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr("evaluation.measuring.asking.search", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run(data_set)
    assert not Tenant.objects.filter(slug__startswith="evaluation").exists()


def test_a_job_that_fails_stops_the_run_rather_than_lowering_the_score(data_set, monkeypatch):
    monkeypatch.setattr("memories.services.jobs.read_messages", lambda *_: 1 / 0)
    with pytest.raises(CommandError, match=r"line 1: .*'s0'.*ZeroDivisionError"):
        run(data_set)


def test_a_missed_threshold_fails_the_command(data_set):
    with pytest.raises(CommandError, match=r"^recall@5 is 0.5, under 0.6.$"):
        run(data_set, "--fail-under", "hit@5=0.6", "--fail-under", "recall@5=0.6")
    with pytest.raises(CommandError, match="'hits' is no metric"):
        run(data_set, "--fail-under", "hits=1")


def test_with_a_tenant_the_run_is_stored_and_compared(data_set, tenant):
    first = json.loads(run(data_set, "--json", "--tenant", tenant.slug))
    text = run(data_set, "--tenant", tenant.slug, "--baseline", first["id"], "--failures")
    assert "Against the baseline" in text
    assert "Failed hit@5, recall@10: What colour is the parrot?" in text


def test_failures_in_chinese_can_be_printed_to_an_ascii_log(data_set):
    log = TextIOWrapper(BytesIO(), encoding="ascii", write_through=True)
    call_command("eval", data_set, "--failures", stdout=log, stderr=StringIO())
    assert "过敏".encode("ascii", "backslashreplace") in log.buffer.getvalue()
