"""Gives each request an id, a span, a count and a line in the access log, all by route and never by path."""

import logging
import re
import time
from collections.abc import Callable
from uuid import uuid4

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from opentelemetry.trace import SpanKind

from memories.monitoring import metrics
from memories.monitoring.origin import REQUEST_ID, TRACEPARENT, working_for
from memories.monitoring.spans import mark_failed, span
from memplatform.logs import REQUEST_ID_KEY, route_of

Handler = Callable[[HttpRequest], HttpResponseBase]

METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
SANE_REQUEST_ID = re.compile(r"[A-Za-z0-9._:=+/-]{1,128}")

access_log = logging.getLogger("memplatform.access")


def observe_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        offered = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = request.META[REQUEST_ID_KEY] = offered if SANE_REQUEST_ID.fullmatch(offered) else uuid4().hex
        method = request.method if request.method in METHODS else "_OTHER"
        origin = {REQUEST_ID: request_id, TRACEPARENT: request.META.get("HTTP_TRACEPARENT")}
        with working_for(origin.get), span(method, kind=SpanKind.SERVER) as served:
            response = get_response(request)
            route, status, seconds = route_of(request), response.status_code, time.perf_counter() - started
            served.update_name(f"{method} {route}")
            served.set_attributes(
                {
                    "http.request.method": method,
                    "http.route": route,
                    "http.response.status_code": status,
                    "memplatform.request.id": request_id,
                }
            )
            if status >= 500:
                mark_failed(str(status))
            metrics.requests.labels(method, route, status).inc()
            metrics.request_seconds.labels(method, route).observe(seconds)
            if settings.MEMPLATFORM_ACCESS_LOG:
                fields = {"method": method, "route": route, "status": status, "duration_ms": round(seconds * 1000, 1)}
                access_log.info("%(method)s %(route)s %(status)d %(duration_ms).1f ms", fields, extra=fields)
        response["X-Request-ID"] = request_id
        return response

    return middleware
