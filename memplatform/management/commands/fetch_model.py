import sys
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from memories.embedding import warm_up
from memories.providers.reranker import RerankerUnavailable
from memories.reranking import get_reranker


class Command(BaseCommand):
    help = "Fetch the embedding model into the cache, if it is not there, and check that it answers."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--reranker", action="store_true", help="Also fetch the model of thorough searches.")

    def handle(self, *, reranker: bool, **options: Any) -> None:
        if not warm_up():  # which has logged the cause
            sys.exit(1)
        if reranker:
            try:
                get_reranker(patient=True)
            except RerankerUnavailable as error:
                raise CommandError(str(error)) from error
