import time
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memories.providers.embedder import EmbedderUnavailable
from memories.retrieval.vector_space import vector_space
from memories.services.reindexing import Progress, reindex
from tenants.models import Tenant

REPORT_SECONDS = 2.0


class Command(BaseCommand):
    help = "Rebuild the search index with the embedding model that is set. It may be stopped, and resumes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", metavar="SLUG", help="only this tenant (default: all)")

    def handle(self, *args: Any, tenant: str | None, **options: Any) -> None:
        tenants = Tenant.in_service().order_by("slug")
        if tenant is not None and not (tenants := tenants.filter(slug=tenant)):
            raise CommandError(f"There is no tenant '{tenant}'.")
        try:
            model, dimensions = vector_space().identity
            self.stdout.write(f"Indexing with {model} ({dimensions} dimensions).")
            refused = [each.slug for each in tenants if self._reindex(each, dimensions).refusal]
        except EmbedderUnavailable as error:
            raise CommandError(f"{error} What was done is kept: run this again to resume.") from None
        if refused:
            raise CommandError(
                f"The embedding endpoint refused some texts of: {', '.join(refused)}. Keywords find them."
            )

    def _reindex(self, tenant: Tenant, dimensions: int) -> Progress:
        progress, reported_at = Progress(total=0), time.monotonic()
        for progress in reindex(tenant_id=tenant.id, dimensions=dimensions):
            if time.monotonic() - reported_at > REPORT_SECONDS:
                self.stdout.write(f"{tenant.slug}: {progress.checked:,} of {progress.total:,}")
                self.stdout.flush()
                reported_at = time.monotonic()
        self.stdout.write(
            f"{tenant.slug}: done. Checked {progress.checked:,} memories and messages, "
            f"and made {progress.embedded:,} vectors."
        )
        return progress
