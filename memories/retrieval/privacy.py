"""What may be stored: the tenant's personal data policy, and a person's opt-out. Every write asks, hence the SQL."""

from uuid import UUID

from memories.digests import digest
from memories.language.personal.policy import Category, Policy
from tenants.models import EndUser, Handling, OptOut, Tenant
from tenants.scope import scope_notes
from tenants.statements import select_values

_POLICY = ", ".join(f"{category}_policy" for category in Category)
_OF_TENANT = f"FROM {Tenant._meta.db_table} WHERE id = %(tenant)s"
_OPT_OUTS = f"SELECT FROM {OptOut._meta.db_table} WHERE tenant_id = %(tenant)s"


def current_policy() -> Policy:
    """Read once per transaction, and not at all after one of the questions below, which bring it along."""
    if Policy not in scope_notes():
        _ask("true")
    return scope_notes()[Policy]


def opt_out_digest(user_id: str) -> str:
    return digest("opted out", user_id)


def is_opted_out(user_id: str) -> bool:
    return bool(_ask(f"EXISTS ({_OPT_OUTS} AND digest = %(digest)s)", digest=opt_out_digest(user_id)))


def owner_opted_out(owner_id: UUID | None) -> bool:
    if owner_id is None:
        return False
    named = f"(SELECT external_id FROM {EndUser._meta.db_table} WHERE id = %(owner)s AND EXISTS ({_OPT_OUTS}))"
    user_id = _ask(named, owner=owner_id)
    return user_id is not None and is_opted_out(str(user_id))


def _ask(expression: str, **parameters: object) -> object:
    [(answer, *handlings)] = select_values(f"SELECT {expression}, {_POLICY} {_OF_TENANT}", **parameters)
    chosen = dict(zip(Category, handlings, strict=True))
    scope_notes()[Policy] = Policy(
        redacted=frozenset(category for category in Category if chosen[category] == Handling.REDACT),
        reviewed=frozenset(category for category in Category if chosen[category] == Handling.REVIEW),
    )
    return answer
