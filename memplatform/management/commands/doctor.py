import sys
from typing import Any

from django.core.management import BaseCommand

from memplatform.doctor.examination import examine
from memplatform.doctor.findings import Status


class Command(BaseCommand):
    help = "Check the database, broker, worker, model and LLM, and say how to mend each. Exits with 1 on a failure."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        healthy = True
        for check, finding in examine():
            self.stdout.write(finding.describe(check))
            healthy &= finding.status is not Status.FAILED
        if not healthy:
            sys.exit(1)
