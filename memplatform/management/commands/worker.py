import sys
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings
from django.core.management import BaseCommand

from memories.embedding import warm_up
from memplatform.celery import app
from memplatform.heartbeat import start_heartbeat
from memplatform.preflight import require_safe_to_serve


class Command(BaseCommand):
    help = "Run one Celery worker. Its threads share one copy of the embedding model. Any number may run."

    def handle(self, **options: Any) -> None:
        require_safe_to_serve()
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
