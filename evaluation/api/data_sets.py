import hashlib
from typing import Any
from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from compliance.api.imports import UploadField
from compliance.api.uploads import UploadParser
from evaluation.api.runs import RunChoicesSerializer
from evaluation.measuring.checks import RunSettings
from evaluation.models import Origin
from evaluation.services.access import get_data_set, require, visible_data_sets
from evaluation.services.data_sets import delete_data_set, upload_data_set
from evaluation.services.schedules import MOST_HOURS, set_schedule
from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, JsonObjectField, StrictSerializer
from memories.services.idempotency import Receipt, once
from tenants.errors import Invalid
from tenants.rights import Scope
from tenants.scope import tenant_scope


class DataSetNameSerializer(StrictSerializer):
    name = IdentifierField(required=False, help_text="Required, in the query or in the form.")


class DataSetUploadSerializer(DataSetNameSerializer):
    file = UploadField()


class ScheduleSerializer(RunChoicesSerializer):
    every_hours = serializers.IntegerField(
        allow_null=True, min_value=1, max_value=MOST_HOURS, help_text="Null ends it."
    )


class DataSetSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    origin = serializers.ChoiceField(Origin.choices)
    created_at = serializers.DateTimeField()
    every_hours = serializers.IntegerField(allow_null=True)
    next_run_at = serializers.DateTimeField(allow_null=True)
    scheduled_settings = JsonObjectField()


class DataSetList(ApiView):
    parser_classes = [UploadParser]
    query_serializer = PageQuerySerializer
    write_query_serializer = DataSetNameSerializer

    @extend_schema(operation_id="list_data_sets", responses=page_of(DataSetSerializer))
    def get(self, request: Request) -> Response:
        """Data sets, newest first. `bundled` and `saved` are listed once they have been used."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(visible_data_sets(self.actor))
        return Response({"results": DataSetSerializer(found, many=True).data, "next": following})

    @extend_schema(
        operation_id="upload_data_set",
        parameters=[DataSetNameSerializer],
        request={"multipart/form-data": DataSetUploadSerializer, "application/octet-stream": OpenApiTypes.BINARY},
        responses={201: DataSetSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload a data set in JSON Lines."""
        require(self.actor, Scope.REVIEW)
        fields = getattr(self, "query", {}) | self.body(DataSetUploadSerializer)
        if "name" not in fields:
            raise Invalid("Give the data set a name.", field="name")
        name, data = fields["name"], fields["file"].read()

        def write() -> Receipt:
            return Receipt(None, {"id": str(upload_data_set(actor=self.actor, name=name, data=data).id)})

        asked = [request.path, name, hashlib.sha256(data).hexdigest()]
        receipt = once(actor=self.actor, key=request.headers.get("Idempotency-Key") or None, request=asked, write=write)
        with tenant_scope(self.actor.tenant_id):
            return Response(DataSetSerializer(get_data_set(self.actor, receipt["id"])).data, status=201)


class DataSetDetail(ApiView):
    @extend_schema(operation_id="delete_data_set", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a data set with its runs."""
        delete_data_set(actor=self.actor, data_set_id=id)
        return Response(status=204)


class Schedule(ApiView):
    @extend_schema(operation_id="schedule_evaluation", request=ScheduleSerializer, responses=DataSetSerializer)
    def put(self, request: Request) -> Response:
        """Run a data set every so many hours, starting now."""
        require(self.actor, Scope.REVIEW)
        asked = self.body(ScheduleSerializer)
        name, hours = asked.pop("data_set"), asked.pop("every_hours")
        data_set = set_schedule(actor=self.actor, data_set=name, every_hours=hours, settings=RunSettings(**asked))
        return Response(DataSetSerializer(data_set).data)
