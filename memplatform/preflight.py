"""What must hold before a process serves requests or runs jobs."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from memories.providers.token_counting import token_counter
from memories.services.learning import get_extractor
from memplatform.database import disconnect
from memplatform.datadir import DataDir
from memplatform.embedded.servers import broker_is_embedded, database_is_embedded
from memplatform.embedded.valkey import valkey_answers
from memplatform.fingerprint_key import record_key
from tenants.isolation import require_row_security


def require_usable_settings() -> None:
    if missing := settings.MEMPLATFORM_MISSING_SECRETS:
        raise ImproperlyConfigured(f"Set {' and '.join(missing)}, or let `memplatform up` generate them.")
    get_extractor()
    if settings.MEMPLATFORM_TOKENIZER:
        try:
            token_counter(settings.MEMPLATFORM_TOKENIZER)
        except ValueError as error:
            raise ImproperlyConfigured(f"MEMPLATFORM_TOKENIZER: {error}") from None


def pending_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    return [str(migration) for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def require_safe_to_serve() -> None:
    require_usable_settings()
    if (
        broker_is_embedded()
        and not database_is_embedded()
        and not valkey_answers(DataDir(settings.MEMPLATFORM_DATA_DIR))
    ):
        raise ImproperlyConfigured(
            "Set BROKER_URL as well as DATABASE_URL, or run `memplatform up`, which has a broker."
        )
    try:
        require_row_security()
        if pending_migrations():
            raise ImproperlyConfigured("The database is not up to date. Run `memplatform migrate`.")
        record_key()
    finally:
        disconnect()
