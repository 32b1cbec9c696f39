from typing import Any

from django.core.management import BaseCommand

from memplatform.celery import app


class Command(BaseCommand):
    help = "Run Celery beat, which schedules the sweeps. One per deployment is enough."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        app.Beat(quiet=True).run()
