"""Finds items by their labels and values, oldest first, or by a query through the ranker."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.models import IndexState, index_key
from memories.monitoring.reporting import count_search
from memories.monitoring.spans import span
from memories.providers.embedder import EmbedderUnavailable
from memories.ranking import Candidates, query_to_embed, rank
from memories.retrieval.index_cache import index_cache
from memories.retrieval.query_vector import KEYWORDS_ONLY
from memories.retrieval.recall import NO_SPACE
from memories.retrieval.request import usable_query
from memories.retrieval.store.items import Item, Store, items_under
from memories.retrieval.vector_space import vector_space
from memories.rules.item_filters import OPERATORS, matches, unknown_operators
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.models import Namespace
from tenants.scope import tenant_scope

# The same for every page: the ranker's order depends on how many results it is asked for.
MOST_RANKED = 200
MOST_OWNERS_RANKED = 200
MOST_PAGE_CHARACTERS = 64 * 2**20
ROWS_PER_FETCH = 50


@dataclass(frozen=True, kw_only=True)
class ItemSearch:
    prefix: Sequence[str] = ()
    filter: dict[str, Any] = field(default_factory=dict)
    query: str = ""
    limit: int = 10
    offset: int = 0


class Found(NamedTuple):
    items: list[Item]
    warnings: list[str]


@span("store search")
def search_items(*, actor: Actor, store: Store, search: ItemSearch) -> Found:
    """Call it outside any transaction. With a query, what the ranker does not score follows what it does."""
    if next(unknown_operators(search.filter), None) is not None:
        raise Invalid(f"It has an unknown operator. Known: {', '.join(OPERATORS)}.", field="filter")
    query, end = usable_query(search.query), search.offset + search.limit
    with tenant_scope(actor.tenant_id):
        records = items_under(actor, store, search.prefix)
        owners = dict(_matching(records, search.filter, most=None if query else end))
    scores, warnings = _scores(actor, owners, query) if query and owners else ({}, [])
    page = [*scores, *(each for each in owners if each not in scores)][search.offset : end]
    items, size = [], 0
    with tenant_scope(actor.tenant_id):
        for record in _fetched(records, page):
            size += len(record.content)
            if size > MOST_PAGE_CHARACTERS:
                raise Invalid("So many large items do not fit in one reply. Ask for fewer at a time.", field="limit")
            items.append(Item.of(record, scores.get(record.id)))
    # A value may have been replaced while the ranker ran.
    items = [item for item in items if not search.filter or matches(item.value, search.filter)]
    if query:
        count_search(actor.tenant_id, "store", scores=[scores[each] for each in page if each in scores], timings={})
    return Found(items, warnings)


def _matching(records: QuerySet[Any], wanted: dict[str, Any], *, most: int | None) -> list[tuple[UUID, UUID | None]]:
    """Ids and owners, oldest first. A replaced item keeps its id, and so its place."""
    if not wanted:
        return list(records.order_by("id").values_list("id", "user")[:most])
    rows = _fetched(records.only("content", "user"), list(records.order_by("id").values_list("id", flat=True)))
    return list(islice(((row.id, row.user_id) for row in rows if matches(json.loads(row.content), wanted)), most))


def _fetched(records: QuerySet[Any], ids: Sequence[UUID]) -> Iterator[Any]:
    for start in range(0, len(ids), ROWS_PER_FETCH):
        step = ids[start : start + ROWS_PER_FETCH]
        found = records.in_bulk(step)
        yield from (found[each] for each in step if each in found)


def _scores(actor: Actor, owners: dict[UUID, UUID | None], query: str) -> tuple[dict[UUID, float], list[str]]:
    """By id, best first."""
    people = set(owners.values()) - {None}
    if len(people) > MOST_OWNERS_RANKED:
        raise Invalid(f"A query covers at most {MOST_OWNERS_RANKED} users' items. Narrow the search.", field="prefix")
    space = vector = None
    warnings = []
    try:
        space = vector_space()
        vector = space.embedder.embed_queries([query_to_embed(query)])[0]
    except EmbedderUnavailable as error:
        warnings.append(f"{KEYWORDS_ONLY} {error}")
    by_key = {index_key(each): each for each in owners}
    with tenant_scope(actor.tenant_id):
        states = IndexState.objects.filter(Q(user__in=people) | Q(user=None)).order_by("id")
        half_lives = {index_key(each): days for each, days in Namespace.objects.values_list("id", "half_life_days")}
        identity = space.identity if space else NO_SPACE
        indexes = [index_cache().current(state, space=identity, half_lives=half_lives) for state in states]
    parts = [Candidates(index, mask) for index in indexes if (mask := index.alive & index.mask(by_key)).any()]
    scale = space.scale if space else None
    hits = rank(parts, query=query, vector=vector, now=timezone.now(), limit=MOST_RANKED, scale=scale) if parts else []
    return {by_key[hit.id]: round(hit.score, 4) for hit in hits}, warnings
