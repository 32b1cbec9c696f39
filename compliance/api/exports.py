from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from compliance.export.downloads import download_response, get_export, require_exporter, visible_exports
from compliance.export.requesting import request_export
from compliance.models import Export
from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, StrictSerializer
from memories.models import JobStatus
from memories.services.idempotency import Receipt
from memories.services.operations import wait_for
from tenants.scope import tenant_scope
from tenants.services.owners import find_user


class ExportRequestSerializer(StrictSerializer):
    user_id = IdentifierField(required=False)
    tenant = IdentifierField(required=False, help_text="The tenant's slug, to export all of it.")
    wait = serializers.BooleanField(default=False)


class ExportSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(JobStatus.choices)
    whole_tenant = serializers.BooleanField()
    user_id = serializers.CharField(allow_null=True, help_text="Null also for a person who was never seen.")
    job_id = serializers.UUIDField(allow_null=True)
    requested_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()
    download_url = serializers.URLField(allow_null=True, help_text="The zip, once it is ready. Send the same key.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Rows in the archive, by store.")
    bytes = serializers.IntegerField(allow_null=True)
    sha256 = serializers.CharField(allow_null=True)


class ExportQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField(required=False)


def _present(export: Export, request: Request) -> dict[str, Any]:
    return {
        "id": export.id,
        "status": export.status,
        "whole_tenant": export.whole_tenant,
        "user_id": export.user.external_id if export.user else None,
        "job_id": export.job_id,
        "requested_by": export.requested_by,
        "created_at": export.created_at,
        "expires_at": export.expires_at,
        "download_url": reverse("export-download", [export.id], request=request) if export.finished_at else None,
        "counts": export.counts,
        "bytes": export.size or None,
        "sha256": export.sha256 or None,
    }


class ExportList(ApiView):
    query_serializer = ExportQuerySerializer

    @extend_schema(operation_id="list_exports", responses=page_of(ExportSerializer))
    def get(self, request: Request) -> Response:
        """The exports that have not expired, newest first."""
        with tenant_scope(self.actor.tenant_id):
            exports = visible_exports(self.actor)
            if "user_id" in self.query:
                user = find_user(actor=self.actor, user_id=self.query["user_id"])
                exports = exports.filter(user=user) if user else exports.none()
            found, following = self.page(exports)
        return Response({"results": [_present(export, request) for export in found], "next": following})

    @extend_schema(
        operation_id="export", request=ExportRequestSerializer, responses={200: ExportSerializer, 202: ExportSerializer}
    )
    def post(self, request: Request) -> Response:
        """Put all that is held about a person, or the whole tenant, into a zip."""
        require_exporter(self.actor)
        named = self.body(ExportRequestSerializer)
        wait = named.pop("wait")

        def write() -> Receipt:
            export = request_export(actor=self.actor, **named)
            return Receipt(export.user_id, {"id": str(export.id)})

        export_id = self.once(write)["id"]
        with tenant_scope(self.actor.tenant_id):
            export = get_export(self.actor, export_id)
        if wait:
            wait_for(export)
            with tenant_scope(self.actor.tenant_id):
                export = get_export(self.actor, export_id)
        return Response(_present(export, request), status=200 if wait and export.finished_at else 202)


class ExportDetail(ApiView):
    @extend_schema(operation_id="get_export", responses=ExportSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """An export's status and, once it has completed, where to download it."""
        with tenant_scope(self.actor.tenant_id):
            return Response(_present(get_export(self.actor, id), request))


class ExportDownload(ApiView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """It is a zip whatever the Accept header says."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(operation_id="download_export", responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: UUID) -> StreamingHttpResponse:
        """The zip. Each download is audited."""
        return download_response(actor=self.actor, export_id=id)
