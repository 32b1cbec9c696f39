"""The dashboard, and the pages of jobs and traces."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.admin.dashboard import Card, card, registry
from memories.models import Job, JobStatus, Trace
from memories.services.owed import wait_until_settled
from tenants.models import first_id_at
from tenants.scope import tenant_scope
from tests.operators import fill, new_operator, page_url, signed_in


@pytest.fixture
def client(api):
    return signed_in(new_operator(api.tenant))


def cards(client, **query):
    return {str(card.title): card for card in client.get("/admin/", query).context["cards"]}


def figures(client, **query):
    return {title: card.figure for title, card in cards(client, **query).items() if card.figure}


def failed_job(api, **options):
    job_id = api.say("I like tea.", **options)["job_id"]
    with tenant_scope(api.tenant.id):
        Job.objects.filter(id=job_id).update(status=JobStatus.FAILED, error="TimeoutError", decisions=[])
    return job_id


def test_the_dashboard_counts_only_its_period_tenant_and_granted_namespaces(api, other_api, client):
    api.remember("Likes jazz.", namespace="open", user_id="u2")
    limited = signed_in(new_operator(api.tenant, "operator", ["open"]))
    fill(other_api, "foreign")
    api.remember("The plan is gold.", key="plan", value="gold", source="system")
    api.remember("The plan is free.", key="plan", value="free", source="inferred")
    api.post(f"memories/{api.memories()[0]['id']}/feedback/", {"verdict": "wrong"})
    failed_job(api)
    api.search("The plan is gold")
    api.search("anything", user_id="nobody")
    with tenant_scope(api.tenant.id):
        Trace.objects.filter(top_score=None).update(duration_ms=10)
        Trace.objects.exclude(top_score=None).update(duration_ms=30)
        then = timezone.now() - timedelta(days=3)
        Trace.objects.create(id=first_id_at(then), created_at=then, kind="search", duration_ms=500)
    assert figures(client) == {
        "Writes by outcome": "3",
        "Hit rate": "50%",
        "Read latency": "20 ms",
        "Review queue": "2",
        "Job backlog": "0",
        "Negative feedback": "1",
    }
    assert "29 ms at p95" in cards(client)["Read latency"].note
    assert figures(client, period="week")["Hit rate"] == figures(client, period="month")["Hit rate"] == "33%"
    assert figures(limited, period="nonsense") == {"Writes by outcome": "1"}
    assert figures(signed_in(new_operator(api.tenant, "viewer", []))) == {}
    assert len(client.get(page_url(Trace), {"finding": "miss"}).context["cl"].result_list) == 2


@pytest.mark.parametrize(("history", "warned"), [(70, False), (71, True)])
def test_history_over_seven_tenths_of_the_context_is_a_warning(api, client, history, warned):
    trace_id = api.context("Hello")["trace_id"]
    with tenant_scope(api.tenant.id):
        trace = Trace.objects.get(id=trace_id)
        trace.shares |= {"history": history, "profile": 100 - history}
        trace.save()
    for url in ("/admin/", page_url(Trace, "change", trace_id)):
        assert ("History takes" in client.get(url).text) == warned
    assert (trace_id in client.get(page_url(Trace), {"finding": "history"}).text) == warned


def test_another_app_can_add_a_card(client, monkeypatch):
    monkeypatch.setattr(registry, "_builders", list(registry._builders))
    card(0)(lambda board: Card(title="Evaluations", note="None has run."))
    assert next(iter(cards(client))) == "Evaluations"


def test_only_one_who_may_write_there_can_retry_a_failed_job(api, client):
    api.remember("Likes jazz.", namespace="open")
    job_id = failed_job(api)
    retry = page_url(Job, "retry", job_id)
    for role, namespaces in [("viewer", None), ("operator", ["open"])]:
        other = signed_in(new_operator(api.tenant, role, namespaces))
        assert retry not in other.get("/admin/").text
        other.post(retry)
    assert client.get(retry).status_code == 405
    assert api.get(f"jobs/{job_id}/")["status"] == "failed"
    assert retry in client.get("/admin/").text
    client.post(retry)
    wait_until_settled(job_id, seconds=30)
    assert api.get(f"jobs/{job_id}/")["status"] == "completed"


def test_jobs_and_traces_explain_themselves_and_never_show_deleted_text(api, client):
    job = api.say("I live in Lisbon. If I had a boat I would sail every weekend.")
    traces = [
        api.post("search/", {"user_id": "u1", "query": "Where do I live?", "include": ["messages"]})["trace_id"],
        api.context("Where do I live?")["trace_id"],
        api.context(session_id="s1")["trace_id"],
    ]
    urls = [page_url(Job, "change", job["job_id"]), *(page_url(Trace, "change", id) for id in traces)]
    pages = [client.get(url).text for url in urls]
    assert all("Lisbon" in page for page in pages)
    assert all(words in pages[0] for words in ("builtin", "Nothing was known about this.", "It is only supposed."))
    api.delete(f"memories/{api.memories()[0]['id']}/")
    pages = [client.get(url).text for url in urls]
    assert [url for url, page in zip(urls, pages, strict=True) if "Lisbon" in page] == []
    assert "[removed]" in pages[1]
    assert "The exact text is gone" in pages[2]


def test_query_counts_are_pinned(api, client):
    def queries(url):
        client.get(url)  # Django looks each content type up once.
        with CaptureQueriesContext(connection) as captured:
            assert client.get(url).status_code == 200
        return len(captured)

    counts = []
    for things in (["tea"], ["jazz", "chess", "hiking"]):
        fill(api, things[0])
        failed_job(api)
        job_id = api.say(*(f"I like {thing}." for thing in things), user_id=things[0])["job_id"]
        trace_id = api.context("What do I like?", user_id=things[0], session_id="s1")["trace_id"]
        urls = ["/admin/", "/admin/playground/", page_url(Job, "change", job_id), page_url(Trace, "change", trace_id)]
        counts.append([queries(url) for url in urls])
    assert counts == [[18, 12, 13, 14]] * 2
