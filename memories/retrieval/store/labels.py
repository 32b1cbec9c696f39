"""The label paths that hold at least one item."""

from collections.abc import Sequence
from itertools import takewhile

from memories.retrieval.store.items import Store, given_labels, items_under
from tenants.actors import Actor
from tenants.scope import tenant_scope

ANY_LABEL = "*"


def list_labels(
    *,
    actor: Actor,
    store: Store,
    prefixes: Sequence[Sequence[str]],
    suffixes: Sequence[Sequence[str]],
    max_depth: int | None,
    limit: int,
    offset: int,
) -> list[tuple[str, ...]]:
    """Sorted by code point. A path must match every prefix and suffix before it is cut to `max_depth`."""
    fixed = max((list(takewhile(ANY_LABEL.__ne__, prefix)) for prefix in prefixes), key=len, default=[])
    with tenant_scope(actor.tenant_id):
        paths = [
            given_labels(*row) for row in items_under(actor, store, fixed).values_list("tags", "owner_name").distinct()
        ]
    matching = {
        tuple(path[:max_depth])
        for path in paths
        if all(_begins(path, prefix) for prefix in prefixes) and all(_begins(path[::-1], s[::-1]) for s in suffixes)
    }
    return sorted(matching)[offset : offset + limit]


def _begins(path: Sequence[str], pattern: Sequence[str]) -> bool:
    return len(path) >= len(pattern) and all(
        wanted in (label, ANY_LABEL) for label, wanted in zip(path, pattern, strict=False)
    )
