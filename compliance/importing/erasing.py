"""An erasure reaches the rows that still wait, so that no import brings back what it removed."""

from compliance.erasure.purging import count_deleted
from compliance.erasure.targets import Target
from compliance.models import ErasureScope, Import, WaitingRow


def drop_waiting_rows(*, target: Target) -> dict[str, int]:
    """Any of the owner's rows may repeat an erased session or memory, so they all go."""
    if target.id is None:
        return {}
    # A header is free text too, and a report cannot tell whose words it quotes.
    Import.objects.exclude(unknown_columns=[]).update(unknown_columns=[])
    rows = WaitingRow.objects.all()
    return count_deleted((rows if target.scope == ErasureScope.TENANT else rows.filter(user=target.owner)).delete())
