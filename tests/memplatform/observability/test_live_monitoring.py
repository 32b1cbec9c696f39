import json
from uuid import uuid4

import pytest

from memplatform.embedded.process import wait_for_exit
from tests.product import eventually, temporary_product
from tests.stubs.monitoring import Scrape, collector

pytestmark = pytest.mark.slow

MARKER = "zq-marker-77"
SETTINGS = {"MEMPLATFORM_METRICS_TOKEN": "scraper", "MEMPLATFORM_LOG_FORMAT": "json", "MEMPLATFORM_ACCESS_LOG": "true"}


def test_counts_and_spans_arrive_from_the_web_server_and_the_worker():
    trace_id = uuid4().hex
    headers = {"traceparent": f"00-{trace_id}-00f067aa0ba902b7-01", "X-Request-ID": "req-1"}
    write = {"user_id": MARKER, "messages": [{"role": "user", "content": "I live in Paris."}], "wait": True}
    search = {"user_id": MARKER, "query": "Where do I live?"}
    with (
        collector() as (url, spans),
        temporary_product(env={**SETTINGS, "OTEL_EXPORTER_OTLP_ENDPOINT": url}) as product,
    ):
        product.start()
        with product.client() as client, product.client("scraper") as scraper:

            def scrape():
                return Scrape(scraper.get("/metrics").raise_for_status().text)

            client.post("/api/v1/messages/", json=write, headers=headers).raise_for_status()
            client.post("/api/v1/search/", json=search).raise_for_status()
            eventually(lambda: scrape()("job_attempts_total", outcome="completed") == 1)

            # Its last count has had no time to be published, so it must leave with the process.
            client.post("/api/v1/search/", json=search).raise_for_status()
            web = product.child("serve")
            web.terminate()
            assert wait_for_exit([web], seconds=60)
            eventually(product.is_ready, seconds=180)

            eventually(lambda: scrape().values("review_backlog"))
            counted = scrape()
        product.stop()

        assert counted("searches_total") == counted("search_hits_total") == 2
        assert counted("writes_total", outcome="created") == counted("messages_total") == 1
        assert counted.values("up") == [1, 1, 1]
        followed = {span.name for span in spans if span.trace_id.hex() == trace_id}
        assert followed >= {"POST /api/v1/messages/", "process memories.run_job", "job messages", "stage reconcile"}
        assert [span.name for span in spans].count("search") == 2
        logged = [json.loads(line) for line in product.output.splitlines() if line.startswith("{")]
        assert [line["trace_id"] for line in logged if line.get("request_id") == "req-1"] == [trace_id]
        assert MARKER not in f"{spans}{counted.text}{product.output}"
