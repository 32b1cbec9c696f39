from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from threading import Barrier
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils.html import escape

from evaluation.measuring.checks import RunSettings
from evaluation.models import Case, DataSet, Result, Run, Sample
from evaluation.services import runs
from evaluation.services.schedules import start_due_runs
from memories.services.jobs import run_job
from memories.services.operations import wait_for
from tenants.errors import WrongState
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tests.evaluation.samples import data_set_file, finished_run, jsonl
from tests.operators import new_operator, page_url, signed_in

ADA = {
    "user": "ada",
    "messages": [{"id": "m1", "text": "I live in Leeds."}, {"id": "m2", "role": "system", "text": "Parrots talk."}],
    "questions": [{"question": "Where do I live?", "evidence": ["m1"]}, {"question": "Who talks?", "evidence": ["m2"]}],
}


def run(api, name):
    return api.post("evaluation/runs/", {"data_set": name, "context_tokens": None, "wait": True}, status=200)


def stored(api, model):
    with tenant_scope(api.tenant.id):
        return list(model.objects.all())


@pytest.fixture
def case(api):
    api.say("I live in Leeds.")
    trace_id = api.post("search/", {"user_id": "u1", "query": "Is my home in Leeds?"})["trace_id"]
    return api.post("evaluation/cases/", {"trace_id": trace_id, "answer": "Leeds"}, status=201)


def test_a_run_opens_down_to_its_failures_and_touches_no_real_person(api):
    api.post("evaluation/data-sets/?name=mine", jsonl(ADA), status=201)
    done = run(api, "mine")
    assert (done["status"], done["done"], done["total"], done["report"]["metrics"]["hit@5"]) == ("completed", 1, 1, 0.5)
    [failure] = api.get(f"evaluation/runs/{done['id']}/failures/")["results"]
    assert (failure["details"]["subject"], failure["details"]["expected"]) == ("Who talks?", ["Parrots talk."])
    assert stored(api, EndUser) == []
    unrelated = finished_run(api.tenant, name="other", text="Hello.")
    api.get(f"evaluation/runs/{done['id']}/compare/{unrelated.id}/", expect=400)


def test_an_upload_is_checked_and_screened(api):
    assert "line 2" in str(api.post("evaluation/data-sets/?name=a", jsonl(ADA, []), status=400))
    api.post("evaluation/data-sets/?name=bundled", jsonl(ADA), status=409)
    api.post("evaluation/data-sets/?name=a", data_set_file("My password is hunter2-Xy9.\0"))
    api.post("evaluation/data-sets/?name=a", jsonl(ADA), status=409)
    assert "hunter2" not in str(stored(api, Sample)[0].content)


def test_a_run_with_nothing_to_check_fails_and_says_so(api):
    done = run(api, "saved")
    assert (done["status"], done["problem"]) == ("failed", "There was nothing to check.")


def test_a_saved_case_runs_on_the_persons_history_and_is_exported_and_erased_with_them(api, case):
    written = api.remember("Collects stamps.")["memory"]
    trace_id = api.post("search/", {"user_id": "u1", "query": "What do I collect?"})["trace_id"]
    api.post("evaluation/cases/", {"trace_id": trace_id, "expected": [written["id"]]})
    report = run(api, "saved")["report"]
    assert (report["questions"], report["metrics"]["hit@1"]) == (2, 1)
    export = api.post("exports/", {"user_id": "u1", "wait": True})
    archive = ZipFile(BytesIO(api.request("GET", export["download_url"]).getvalue()))
    assert b"Is my home in Leeds?" in archive.read(next(n for n in archive.namelist() if "evaluation_cases" in n))
    receipt = api.post("erasures/", {"user_id": "u1", "wait": True})["receipt"]
    assert (receipt["counts"]["evaluation_cases"], stored(api, Case), stored(api, Result)) == (2, [], [])


def test_deleting_a_memory_removes_its_cases_and_the_words_of_other_results(api, case):
    other = api.remember("Collects stamps.")["memory"]
    with tenant_scope(api.tenant.id):
        earlier, saved = finished_run(api.tenant, name="a", text="Collects stamps."), Case.objects.get()
        earlier.results.update(case=saved, user=saved.user_id)
    api.delete(f"memories/{other['id']}/")
    assert [result.details for result in stored(api, Result)] == [{}]
    api.delete(f"memories/{api.memories()[0]['id']}/")
    assert (stored(api, Case), stored(api, Result)) == ([], [])


def test_erasing_a_session_removes_its_cases(api, case):
    api.post("erasures/", {"user_id": "u1", "session_id": "s1", "wait": True})
    assert stored(api, Case) == []


def test_a_case_cannot_expect_another_persons_memory(api, case):
    theirs = api.remember("Keeps bees.", user_id="u2")["memory"]["id"]
    api.post("evaluation/cases/", {"trace_id": case["trace_id"], "expected": [theirs]}, status=400)


def test_a_schedule_starts_one_run_each_period(api):
    api.post("evaluation/data-sets/?name=mine", data_set_file("Hello."))
    api.call("PUT", "evaluation/schedule/", {"data_set": "mine", "every_hours": 24, "context_tokens": None})
    start_due_runs(tenant_id=api.tenant.id)
    start_due_runs(tenant_id=api.tenant.id)
    [started] = stored(api, Run)
    wait_for(started)
    assert (started.requested_by, started.settings["context_tokens"]) == ("schedule", None)


def test_an_operator_uploads_runs_and_saves_a_case_and_a_viewer_only_looks(api, case):
    operator, viewer = (signed_in(new_operator(api.tenant, role)) for role in ("operator", "viewer"))
    save = f"/admin/cases/save/?trace={case['trace_id']}"
    for url, form in (
        (page_url(DataSet, "upload"), {"name": "mine", "file": SimpleUploadedFile("a.jsonl", jsonl(ADA))}),
        (page_url(Run, "start"), {"data_set": "mine", "mode": "fast"}),
        (save, {"expected": case["expected"]}),
    ):
        assert operator.post(url, form).status_code == 302
        assert viewer.get(url).status_code == 403
    [started] = stored(api, Run)
    wait_for(started)
    assert len(stored(api, Case)) == 2
    assert "Parrots talk." in viewer.get(page_url(Run, "change", started.id)).text
    assert "hit@5 on mine" in viewer.get("/admin/").text


def test_a_case_that_misses_the_context_shows_that_context(api):
    api.post("evaluation/data-sets/?name=mine", jsonl(ADA))
    done = api.post("evaluation/runs/", {"data_set": "mine", "wait": True})
    [failure] = api.get(f"evaluation/runs/{done['id']}/failures/")["results"]
    assert "Leeds" in failure["details"]["context"]
    other = finished_run(api.tenant, name="other", text="Hello.")
    with tenant_scope(api.tenant.id):
        Run.objects.filter(id=other.id).update(data_set=DataSet.objects.get(name="mine"))
    page = signed_in(new_operator(api.tenant)).get(page_url(Run, "change", done["id"]), {"baseline": other.id}).text
    assert escape(failure["details"]["context"]) in page
    assert "no check in common" in page


def test_the_bundled_suite_can_be_scheduled_before_it_has_run(api):
    form = {"data_set": "bundled", "every_hours": 12, "mode": "fast"}
    assert signed_in(new_operator(api.tenant)).post(page_url(DataSet, "schedule_any"), form).status_code == 302
    assert [(each.name, each.every_hours) for each in stored(api, DataSet)] == [("bundled", 12)]


def test_starts_side_by_side_cannot_exceed_the_runs_allowed_at_once(actor, monkeypatch):
    starts = 3 * runs.MOST_AT_ONCE
    together = Barrier(starts)
    monkeypatch.setattr(runs, "begin", partial(begin_unheard, runs.begin))

    def start(_):
        together.wait()
        try:
            return runs.start_run(actor=actor, data_set="saved", settings=RunSettings())
        except WrongState:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(starts) as threads:
        started = list(filter(None, threads.map(start, range(starts))))
    for each in started:
        run_job(tenant_id=actor.tenant_id, job_id=each.job_id)
    assert len(started) == runs.MOST_AT_ONCE


def begin_unheard(begin, **arguments):
    return begin(**arguments | {"wake_worker": False})
