"""The checks in order. One that leans on a failed one is skipped, so that each fault is reported once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memplatform.doctor import database, services
from memplatform.doctor.findings import Finding, Status


class Check(NamedTuple):
    name: str
    run: Callable[[], Finding]
    needs: str | None = None


CHECKS = (
    Check("settings", services.check_settings),
    Check("database", database.check_connection),
    Check("role", database.check_role, needs="database"),
    Check("extension", database.check_extension, needs="database"),
    Check("migrations", database.check_migrations, needs="database"),
    Check("key", database.check_key, needs="database"),
    Check("pooler", database.check_pooler, needs="database"),
    Check("ledger", services.check_ledger),
    Check("broker", services.check_broker),
    Check("worker", services.check_worker, needs="broker"),
    Check("beat", services.check_beat, needs="worker"),
    Check("model", services.check_model),
    Check("LLM", services.check_llm),
)


def examine() -> Iterator[tuple[str, Finding]]:
    failed = set()
    for check in CHECKS:
        finding = Finding(Status.SKIPPED, f"It needs the {check.needs}.") if check.needs in failed else _run(check)
        if finding.status is Status.FAILED or check.needs in failed:
            failed.add(check.name)
        yield check.name, finding


def _run(check: Check) -> Finding:
    try:
        return check.run()
    except Exception as error:  # Whatever is broken, the other checks still have something to say.
        cause = f"The check could not finish. {type(error).__name__}: {error}"
        return Finding(Status.FAILED, cause, "Remove that cause, and run `memplatform doctor` again.")
