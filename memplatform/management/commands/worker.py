import sys
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings
from django.core.management import BaseCommand

from memories.embedding import warm_up
from memplatform.celery import app
from memplatform.heartbeat import start_heartbeat
from memplatform.logs import log_thread_failures
from memplatform.observability.exporting import start_exporting
from memplatform.observability.worker_liveness import Liveness, serve_liveness, turn_watcher
from memplatform.preflight import require_safe_to_serve
from tenants.timeouts import limit_statements


class Command(BaseCommand):
    help = "Run one Celery worker. Its threads share one copy of the embedding model. Any number may run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--health-port", type=int, help="answer GET /healthz on this port")
        parser.add_argument("--health-host", default="127.0.0.1", help="the address for that (default: %(default)s)")

    def handle(self, *, health_host: str, health_port: int | None, **options: Any) -> None:
        require_safe_to_serve()
        log_thread_failures()
        start_exporting()
        if health_port is not None:
            liveness = Liveness()
            app.steps["consumer"].add(turn_watcher(liveness))
            serve_liveness(liveness, host=health_host, port=health_port)
        limit_statements(seconds=settings.MEMPLATFORM_JOB_STATEMENT_TIMEOUT)
        warm_up()
        sys.setswitchinterval(0.0005)  # By default the embedder would wait 5 ms for the GIL, twice for each text.
        # Celery warns root against pickled messages; only JSON is accepted here.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        worker_ready.connect(lambda **_: start_heartbeat(), weak=False)
        worker = app.Worker(
            pool_cls="threads",
            concurrency=settings.MEMPLATFORM_WORKER_THREADS,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        sys.exit(worker.exitcode)
