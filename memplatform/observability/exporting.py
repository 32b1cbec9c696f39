"""Starts what sends a serving process's spans and counts out."""

import logging
from multiprocessing.util import Finalize

from memories.monitoring.spans import use_tracer
from memplatform import environment
from memplatform.observability.totals import publisher

logger = logging.getLogger(__name__)

PROTOCOL = "http/protobuf"


def start_exporting() -> None:
    publisher.start()
    # Unlike `atexit`, this also runs in the child process that Granian serves from.
    Finalize(None, publisher.publish, exitpriority=1)
    if spans_are_wanted():
        _export_spans()


def spans_are_wanted() -> bool:
    if not _otlp_setting("ENDPOINT") or environment.text("OTEL_TRACES_EXPORTER").lower() == "none":
        return False
    if (protocol := _otlp_setting("PROTOCOL") or PROTOCOL) != PROTOCOL:
        logger.error("No spans are sent: the OTLP protocol must be %s, not %s.", PROTOCOL, protocol)
        return False
    return True


def _otlp_setting(name: str) -> str:
    return environment.text(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or environment.text(f"OTEL_EXPORTER_OTLP_{name}")


def _export_spans() -> None:
    # Imported here, so that a process that sends no spans never loads the SDK.
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import SERVICE_NAME, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create()
    if str(resource.attributes[SERVICE_NAME]).startswith("unknown_service"):
        resource = resource.merge(Resource({SERVICE_NAME: "memplatform"}))
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    Finalize(None, provider.shutdown, exitpriority=0)
    use_tracer(provider.get_tracer("memplatform"))
