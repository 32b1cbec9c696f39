"""A button shows when the service's own check passes, so the two cannot disagree."""

from collections.abc import Callable

from compliance.erasure.targets import require_eraser
from compliance.export.downloads import require_exporter
from compliance.importing.rights import require_importer
from tenants.actors import Actor
from tenants.errors import Forbidden


def passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Forbidden:
        return False
    return True


def may_export(actor: Actor) -> bool:
    return passes(lambda: require_exporter(actor))


def may_erase(actor: Actor) -> bool:
    return passes(lambda: require_eraser(actor))


def may_import(actor: Actor) -> bool:
    return passes(lambda: require_importer(actor))
