"""mem0's `users`: the users, agents and runs of the active memories that a key may see."""

from django.db.models import Count, F, Max, Min, Value
from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from integrations.mem0.base import LARGEST_PAGE, Mem0View, PageSerializer
from memories.models import Kind, Status, has_status
from memories.retrieval.records import visible_memories
from tenants.rights import Scope
from tenants.scope import tenant_scope

COLUMNS = {"user": "user__external_id", "agent": "agent_id", "run": "run_id"}


class EntityPageSerializer(PageSerializer):
    # The client asks for the first page only.
    page_size = serializers.IntegerField(default=LARGEST_PAGE, min_value=1, max_value=LARGEST_PAGE)


class EntityList(Mem0View):
    query_serializer = EntityPageSerializer

    def get(self, request: Request) -> Response:
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            active = visible_memories(self.actor).filter(has_status(Status.ACTIVE, timezone.now()), user__isnull=False)
            active = active.exclude(kind=Kind.ITEM)
            users, *others = (
                active.exclude(**{column: ""})
                .values(type=Value(kind), name=F(column))
                .annotate(total_memories=Count("id"), first=Min("stated_at"), last=Max("updated_at"))
                for kind, column in COLUMNS.items()
            )
            rows, page = self.numbered_page(users.union(*others, all=True).order_by("-type", "name"))
        for row in rows:
            row.update(id=f"{row['type']}:{row['name']}", created_at=row.pop("first"), updated_at=row.pop("last"))
        return Response({**page, "results": rows})
