from dataclasses import asdict
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from compliance.erasure.purging import scan
from compliance.erasure.receipts import describe, get_erasure, visible_erasures
from compliance.erasure.requesting import preview, request_erasure
from compliance.erasure.targets import find_target, require_eraser, subject_of
from compliance.models import Erasure, ErasureScope
from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, StrictSerializer
from memories.models import JobStatus
from memories.services.idempotency import Receipt
from memories.services.operations import wait_for
from tenants.scope import tenant_scope


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class ErasureTargetSerializer(StrictSerializer):
    user_id = IdentifierField(required=False)
    session_id = IdentifierField(required=False, help_text="With `user_id`: this session alone.")
    memory_id = serializers.UUIDField(required=False, help_text="One memory, with the messages that say it.")
    tenant = IdentifierField(required=False, help_text="The tenant's slug, to erase all of it. Needs `manage` too.")


class ErasureRequestSerializer(ErasureTargetSerializer):
    wait = serializers.BooleanField(default=False)


class ErasurePreviewSerializer(serializers.Serializer[Any]):
    counts = _counts("Rows that would be erased, by store.")
    blocked = serializers.CharField(allow_null=True, help_text="Why it would be refused.")


class ErasureReceiptSerializer(serializers.Serializer[Any]):
    subject = serializers.CharField(allow_null=True, help_text="A keyed hash of the user_id.")
    counts = _counts("Rows erased, by store.")
    remaining = _counts("Rows that the closing scan found, by store.")
    verified = serializers.BooleanField()
    completed_at = serializers.DateTimeField()


class ErasureSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    scope = serializers.ChoiceField(ErasureScope.choices)
    status = serializers.ChoiceField(JobStatus.choices)
    job_id = serializers.UUIDField(allow_null=True)
    requested_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    receipt = ErasureReceiptSerializer(allow_null=True)


class ErasureScanSerializer(serializers.Serializer[Any]):
    remaining = _counts("Erased rows that a scan finds now, by store.")
    verified = serializers.BooleanField()


class ErasureQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField(required=False, help_text="Finds a person's receipts, though their id is not stored.")


class ErasureList(ApiView):
    query_serializer = ErasureQuerySerializer

    @extend_schema(operation_id="list_erasures", responses=page_of(ErasureSerializer))
    def get(self, request: Request) -> Response:
        """Erasures and their receipts, newest first."""
        with tenant_scope(self.actor.tenant_id):
            erasures = visible_erasures(self.actor)
            if "user_id" in self.query:
                erasures = erasures.filter(subject=subject_of(self.query["user_id"]))
            found, following = self.page(erasures)
        return Response({"results": [describe(erasure) for erasure in found], "next": following})

    @extend_schema(
        operation_id="erase",
        request=ErasureRequestSerializer,
        responses={200: ErasureSerializer, 202: ErasureSerializer},
    )
    def post(self, request: Request) -> Response:
        """Erase a person, a session, a memory or the tenant. Reads stop finding it before this answers."""
        require_eraser(self.actor)
        named = self.body(ErasureRequestSerializer)
        wait = named.pop("wait")

        def write() -> Receipt:
            with tenant_scope(self.actor.tenant_id):
                erasure = request_erasure(actor=self.actor, target=find_target(self.actor, **named))
            return Receipt(None, {"id": str(erasure.id)})

        # Not through the selector: a key that has just erased its own user can no longer be told to be theirs.
        own = Erasure.objects.select_related("job").filter(id=self.once(write)["id"])
        with tenant_scope(self.actor.tenant_id):
            erasure = own.get()
        if wait:
            wait_for(erasure)
            with tenant_scope(self.actor.tenant_id):
                erasure = own.get()
        return Response(describe(erasure), status=200 if wait and erasure.finished_at else 202)


class ErasurePreview(ApiView):
    writes = False

    @extend_schema(operation_id="preview_erasure", request=ErasureTargetSerializer, responses=ErasurePreviewSerializer)
    def post(self, request: Request) -> Response:
        """What an erasure would remove. It changes nothing."""
        require_eraser(self.actor)
        with tenant_scope(self.actor.tenant_id):
            return Response(asdict(preview(find_target(self.actor, **self.body(ErasureTargetSerializer)))))


class ErasureDetail(ApiView):
    @extend_schema(operation_id="get_erasure", responses=ErasureSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """An erasure's status and, once it has completed, its receipt."""
        with tenant_scope(self.actor.tenant_id):
            return Response(describe(get_erasure(self.actor, id)))


class ErasureScan(ApiView):
    @extend_schema(operation_id="check_erasure", responses=ErasureScanSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Scan every store again for what an erasure removed."""
        with tenant_scope(self.actor.tenant_id):
            remaining = scan(get_erasure(self.actor, id))
        return Response({"remaining": remaining, "verified": not any(remaining.values())})
