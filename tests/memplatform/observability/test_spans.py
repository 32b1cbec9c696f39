from uuid import UUID, uuid4

import pytest
from celery import Celery, signals
from django.utils import timezone
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from memories.models import OwedJob
from memories.monitoring.spans import use_tracer
from memories.retrieval import search
from memories.services import waking
from memplatform.observability.exporting import spans_are_wanted
from tests.product import eventually

MARKER = "zq-marker-77"
CALLERS_SPAN = "00f067aa0ba902b7"
WRITE = {"user_id": MARKER, "session_id": MARKER, "messages": [{"role": "user", "content": f"I live in {MARKER}."}]}
SEARCH = {"user_id": MARKER, "query": f"Where is {MARKER}?"}


class Caller:
    def __init__(self, exporter):
        self.exporter, self.trace_id = exporter, uuid4().hex
        self.headers = {"traceparent": f"00-{self.trace_id}-{CALLERS_SPAN}-01"}

    def spans(self, *, until=None):
        if until:
            eventually(lambda: until in self.spans(), seconds=20)
        finished = self.exporter.get_finished_spans()
        return {span.name: span for span in finished if span.context.trace_id == int(self.trace_id, 16)}

    def ancestry(self, name):
        by_id = {span.context.span_id: span for span in self.exporter.get_finished_spans()}
        line = [self.spans()[name]]
        while line[-1].parent.span_id != int(CALLERS_SPAN, 16):
            line.append(by_id[line[-1].parent.span_id])
        return [span.name for span in line[1:]]

    def everything_sent(self):
        return "".join(span.to_json() for span in self.exporter.get_finished_spans())


@pytest.fixture
def caller():
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    use_tracer(provider.get_tracer("test"))
    yield Caller(exporter)
    use_tracer(None)


@pytest.mark.parametrize("kind", ["search", "context"])
def test_a_read_continues_the_callers_trace_and_is_linked_to_its_row(api, caller, kind):
    api.remember("I keep bees.", user_id=MARKER)

    trace_id = api.post(f"{kind}/", SEARCH, headers=caller.headers)["trace_id"]

    stored = api.get(f"traces/{trace_id}/")
    assert stored["otel_trace_id"] == caller.trace_id
    assert caller.spans()[kind].attributes["memplatform.trace.id"] == trace_id
    assert "rank" in stored["timings"]
    for stage in stored["timings"]:
        assert caller.ancestry(f"stage {stage}") == [kind, f"POST /api/v1/{kind}/"]
    assert MARKER not in caller.everything_sent()


def test_a_write_is_followed_through_the_broker_with_ids_alone(api, caller):
    published = []

    def note(headers, body, **_):
        published.append(repr((headers, body)))

    signals.after_task_publish.connect(note)
    chatty = {**caller.headers, "tracestate": f"user={MARKER}", "baggage": f"user={MARKER}"}
    job = api.post("messages/", {**WRITE, "wait": True}, headers=chatty)

    spans = caller.spans(until="process memories.run_job")
    assert job["otel_trace_id"] == caller.trace_id
    assert spans["job messages"].attributes["memplatform.job.id"] == job["id"]
    for stage in ("extract", "index", "reconcile"):
        line = caller.ancestry(f"stage {stage}")
        assert line == ["job messages", "process memories.run_job", "add messages", "POST /api/v1/messages/"]
    assert caller.trace_id in "".join(published)
    assert MARKER not in caller.everything_sent() + "".join(published)


def test_a_job_that_the_sweep_publishes_stays_in_its_trace(api, caller, monkeypatch):
    with monkeypatch.context() as lost:
        lost.setattr(Celery, "send_task", lambda *_, **__: None)
        job = api.post("messages/", WRITE, headers=caller.headers)
    OwedJob.objects.filter(job=UUID(job["id"])).update(wake_at=timezone.now())

    waking.wake_overdue()

    caller.spans(until="job messages")
    assert caller.ancestry("job messages") == ["add messages", "POST /api/v1/messages/"]


def test_a_fetch_is_named_by_its_route(api, caller):
    memory = api.remember("I keep bees.", user_id=MARKER)["memory"]

    api.call("GET", f"memories/{memory['id']}/", headers=caller.headers)
    api.call("GET", f"memories/?user_id={MARKER}")
    api.request("GET", f"/{MARKER}/")
    api.request(MARKER, f"/v1/memories/{MARKER}/")

    assert caller.ancestry("read") == ["GET /api/v1/memories/{id}/"]
    assert api.get(f"traces/{caller.spans()['read'].attributes['memplatform.trace.id']}/")["kind"] == "read"
    assert MARKER not in caller.everything_sent().lower()


def test_a_tool_call_over_mcp_stays_in_the_callers_trace(api, caller):
    headers = {**caller.headers, "Accept": "application/json, text/event-stream"}
    tools = api.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=headers)["result"]["tools"]
    call = {"name": next(tool["name"] for tool in tools if "search" in tool["name"]), "arguments": SEARCH}

    api.post("/mcp", {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}, headers=headers)

    assert caller.ancestry("search") == ["POST /mcp"]
    assert MARKER not in caller.everything_sent()


def test_a_crash_leaves_its_type_and_not_its_words(api, caller, monkeypatch):
    monkeypatch.setattr(search, "recalling_in_conversation", lambda **_: int(MARKER))

    with pytest.raises(ValueError, match=MARKER):
        api.post("search/", SEARCH, headers=caller.headers)

    assert caller.spans()["search"].attributes["error.type"] == "ValueError"
    assert not caller.spans()["POST /api/v1/search/"].status.is_ok
    assert MARKER not in caller.everything_sent()


def test_a_trace_that_the_caller_does_not_sample_is_neither_sent_nor_linked(api, caller):
    job = api.post(
        "messages/", {**WRITE, "wait": True}, headers={"traceparent": f"00-{caller.trace_id}-{CALLERS_SPAN}-00"}
    )

    assert (job["otel_trace_id"], caller.spans()) == (None, {})


def test_a_malformed_traceparent_starts_a_new_trace(api, caller):
    trace_id = api.post("search/", SEARCH, headers={"traceparent": MARKER})["trace_id"]

    assert len(api.get(f"traces/{trace_id}/")["otel_trace_id"]) == 32


def test_with_no_exporter_nothing_is_linked(api):
    trace_id = api.post("search/", SEARCH, headers=Caller(None).headers)["trace_id"]

    assert api.get(f"traces/{trace_id}/")["otel_trace_id"] is None


@pytest.mark.parametrize(
    ("variables", "wanted"),
    [
        ([], False),
        (["EXPORTER_OTLP_ENDPOINT=set"], True),
        (["EXPORTER_OTLP_TRACES_ENDPOINT=set"], True),
        (["EXPORTER_OTLP_ENDPOINT=set", "TRACES_EXPORTER=none"], False),
        (["EXPORTER_OTLP_ENDPOINT=set", "EXPORTER_OTLP_PROTOCOL=grpc"], False),
    ],
)
def test_only_the_standard_variables_switch_spans_on(monkeypatch, variables, wanted):
    monkeypatch.setattr("os.environ", dict(f"OTEL_{each}".split("=") for each in variables))

    assert spans_are_wanted() is wanted
