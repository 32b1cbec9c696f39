"""What this process has counted. Every label takes its values from the code, never from a caller or a tenant."""

from prometheus_client import CollectorRegistry, Counter, Histogram

from memories.rules.reconcile import Outcome

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

registry = CollectorRegistry()


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="memplatform", registry=registry)


def _histogram(name: str, meaning: str, *labels: str, buckets: tuple[float, ...] = SECONDS) -> Histogram:
    return Histogram(name, meaning, labels, namespace="memplatform", registry=registry, buckets=buckets)


requests = _counter("http_requests", "Requests answered.", "method", "route", "status")
request_seconds = _histogram("http_request_duration_seconds", "Time to answer a request.", "method", "route")
searches = _counter("searches", "Searches and contexts served.", "kind")
hits = _counter("search_hits", "Searches and contexts that served at least one ranked result.", "kind")
results = _counter("search_results", "Ranked results served.", "kind")
top_scores = _histogram(
    "search_top_score", "The best score of each hit.", "kind", buckets=tuple(tenth / 10 for tenth in range(1, 11))
)
stage_seconds = _histogram("stage_duration_seconds", "Time in one stage of a read or a write.", "stage")
messages = _counter("messages", "Messages stored.")
writes = _counter("writes", "Statements and store items written, by what became of them.", "outcome")
job_attempts = _counter("job_attempts", "Attempts at background jobs.", "kind", "outcome")
job_seconds = _histogram(
    "job_latency_seconds", "Time from a write to the end of its job.", "kind", buckets=(*SECONDS[3:], 300, 1800)
)
llm_calls = _counter("llm_calls", "Answers asked of the LLM.", "outcome")
llm_tokens = _counter("llm_tokens", "Tokens that the LLM endpoint reported, in failed calls too.", "type")

# Prometheus sees no increase in a series whose first value is already above zero.
for _metric, _values in (
    (searches, ("search", "context", "store")),
    (hits, ("search", "context", "store")),
    (writes, tuple(Outcome)),
    (llm_calls, ("answered", "failed")),
    (llm_tokens, ("prompt", "completion")),
):
    for _value in _values:
        _metric.labels(_value)
for _kind in ("messages", "operation"):
    for _value in ("completed", "retried", "failed"):
        job_attempts.labels(_kind, _value)
