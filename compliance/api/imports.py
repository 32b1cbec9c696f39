import hashlib
from typing import IO, Any
from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from compliance.api.uploads import UploadParser
from compliance.importing.archives import is_archive
from compliance.importing.readers.shapes import DATE_ORDERS, FORMATS, Options
from compliance.importing.reports import describe, get_import, problems_of, visible_imports
from compliance.importing.requesting import preview_import, start_import
from compliance.importing.rights import require_importer
from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, JsonObjectField, StrictSerializer
from memories.models import JobStatus
from memories.services.idempotency import Receipt, once
from memories.services.operations import wait_for
from tenants.scope import tenant_scope


@extend_schema_field(OpenApiTypes.BINARY)
class UploadField(serializers.Field[IO[bytes], Any, Any, Any]):
    def to_internal_value(self, data: Any) -> IO[bytes]:
        if not hasattr(data, "read"):
            raise serializers.ValidationError("Must be a file.")
        return data


class ImportOptionsSerializer(StrictSerializer):
    format = serializers.ChoiceField(FORMATS, required=False, help_text="Detected unless it is named.")
    encoding = serializers.RegexField(r"^[\w-]{1,32}$", required=False, help_text="Detected unless it is named.")
    date_order = serializers.ChoiceField(DATE_ORDERS, required=False, help_text="Settles dates such as 01/02/2024.")
    user_id = IdentifierField(required=False, help_text="For the rows that name no user.")
    namespace = IdentifierField(required=False, help_text="For the rows that name no namespace.")
    wait = serializers.BooleanField(required=False, help_text="Answer once the import has finished.")


class ImportUploadSerializer(ImportOptionsSerializer):
    file = UploadField()


class ImportProblemSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField(help_text="A line or an item of the file, as `numbered_by` says.")
    field = serializers.CharField()
    cause = serializers.CharField()


class ImportedFileSerializer(serializers.Serializer[Any]):
    format = serializers.CharField()
    encoding = serializers.CharField(allow_null=True)
    numbered_by = serializers.CharField(help_text="`line`, or `item` where the file is one JSON list.")
    unknown_columns = serializers.ListField(child=serializers.CharField(), help_text="Kept in `metadata`.")
    ignored_columns = serializers.ListField(child=serializers.CharField(), help_text="Not kept.")
    total = serializers.IntegerField()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By outcome.")


class ImportPreviewSerializer(ImportedFileSerializer):
    problems = ImportProblemSerializer(many=True)
    sample = serializers.ListField(child=JsonObjectField(), help_text="The first new rows, as they were understood.")


class ImportSerializer(ImportedFileSerializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(JobStatus.choices)
    job_id = serializers.UUIDField(allow_null=True)
    requested_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    done = serializers.IntegerField(help_text="How many of `total` are settled.")


UPLOAD = {"multipart/form-data": ImportUploadSerializer, "application/octet-stream": OpenApiTypes.BINARY}


class UploadView(ApiView):
    parser_classes = [UploadParser]
    write_query_serializer = ImportOptionsSerializer

    def upload(self) -> tuple[IO[bytes], Options, bool]:
        """The file, its options from the query or the form, and whether to wait."""
        require_importer(self.actor)
        fields = getattr(self, "query", {}) | self.body(ImportUploadSerializer)
        file, wait = fields.pop("file"), fields.pop("wait", False)
        return file, Options(**fields), wait


class ImportList(UploadView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_imports", responses=page_of(ImportSerializer))
    def get(self, request: Request) -> Response:
        """Imports, newest first."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(visible_imports(self.actor))
        return Response({"results": [describe(batch) for batch in found], "next": following})

    @extend_schema(
        operation_id="start_import",
        parameters=[ImportOptionsSerializer],
        request=UPLOAD,
        responses={200: ImportSerializer, 202: ImportSerializer},
    )
    def post(self, request: Request) -> Response:
        """Import a file of memories or conversations. Importing it again changes nothing."""
        file, options, wait = self.upload()
        asked = [request.path, vars(options), hashlib.sha256(file.read()).hexdigest()]
        file.seek(0)

        def write() -> Receipt:
            return Receipt(None, {"id": str(start_import(actor=self.actor, file=file, options=options).id)})

        # An archive takes many transactions, so it cannot share one with the claim on a key.
        key = None if is_archive(file, options) else request.headers.get("Idempotency-Key") or None
        import_id = once(actor=self.actor, key=key, request=asked, write=write)["id"]
        with tenant_scope(self.actor.tenant_id):
            batch = get_import(self.actor, import_id)
        if wait:
            wait_for(batch)
            with tenant_scope(self.actor.tenant_id):
                batch = get_import(self.actor, import_id)
        return Response(describe(batch), status=200 if batch.finished_at and (wait or not batch.job_id) else 202)


class ImportPreview(UploadView):
    writes = False

    @extend_schema(
        operation_id="preview_import",
        parameters=[ImportOptionsSerializer],
        request=UPLOAD,
        responses=ImportPreviewSerializer,
    )
    def post(self, request: Request) -> Response:
        """How a file would be read, and which rows would be refused. It changes nothing."""
        file, options, _ = self.upload()
        return Response(preview_import(actor=self.actor, file=file, options=options))


class ImportDetail(ApiView):
    @extend_schema(operation_id="get_import", responses=ImportSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """An import's progress and outcomes."""
        with tenant_scope(self.actor.tenant_id):
            return Response(describe(get_import(self.actor, id)))


class ImportProblems(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_import_problems", responses=page_of(ImportProblemSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """The rows that were not imported, and why."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(problems_of(get_import(self.actor, id)), oldest_first=True)
        return Response({"results": ImportProblemSerializer(found, many=True).data, "next": following})
