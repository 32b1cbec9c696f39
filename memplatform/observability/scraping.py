"""GET /metrics. It answers with what it can read, since an outage is when it is needed."""

from collections.abc import Iterator

import redis
from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from memories.monitoring import metrics
from memplatform.heartbeat import worker_is_alive
from memplatform.observability.backlogs import queue_gauges, review_gauges
from memplatform.observability.totals import publisher, read_totals


def answer_scrape(request: HttpRequest) -> HttpResponse:
    if not settings.MEMPLATFORM_METRICS_TOKEN:
        return JsonResponse({"detail": "Metrics are served once MEMPLATFORM_METRICS_TOKEN is set."}, status=404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.MEMPLATFORM_METRICS_TOKEN):
        detail = "Send MEMPLATFORM_METRICS_TOKEN as a bearer token."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    publisher.publish()
    return HttpResponse(generate_latest(Deployment()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Deployment(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            from_broker = [*read_totals(metrics.registry), *review_gauges()]
        except redis.RedisError:
            from_broker = []
        try:
            from_database = queue_gauges()
        except Error:
            from_database = []
        up = GaugeMetricFamily("memplatform_up", "Whether this web server finds the part working.", labels=["part"])
        up.add_metric(["broker"], bool(from_broker))
        up.add_metric(["database"], bool(from_database))
        up.add_metric(["worker"], bool(from_broker) and worker_is_alive())
        return iter([up, *from_database, *from_broker])
