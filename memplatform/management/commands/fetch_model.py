import sys
from typing import Any

from django.core.management import BaseCommand

from memories.embedding import warm_up


class Command(BaseCommand):
    help = "Fetch the embedding model into the cache, if it is not there, and check that it answers."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        if not warm_up():  # which has logged the cause
            sys.exit(1)
