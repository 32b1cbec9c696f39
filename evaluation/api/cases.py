from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.services.access import require, visible_cases
from evaluation.services.cases import LONGEST_ANSWER, delete_case, save_case
from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import StrictSerializer, TextField
from memories.services.idempotency import Receipt
from tenants.errors import NotFound
from tenants.rights import Scope
from tenants.scope import tenant_scope


class NewCaseSerializer(StrictSerializer):
    trace_id = serializers.UUIDField()
    expected = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=50,
        help_text="The memories and messages that should be found. By default, the trace's best result.",
    )
    answer = TextField(required=False, allow_blank=True, max_length=LONGEST_ANSWER)


class SavedCaseSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    user_id = serializers.CharField(source="user.external_id")
    trace_id = serializers.UUIDField()
    question = serializers.CharField()
    answer = serializers.CharField()
    expected = serializers.ListField(source="expected_ids", child=serializers.UUIDField())
    created_at = serializers.DateTimeField()


class CaseList(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_evaluation_cases", responses=page_of(SavedCaseSerializer))
    def get(self, request: Request) -> Response:
        """The cases of the data set `saved`, newest first."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(visible_cases(self.actor))
        return Response({"results": SavedCaseSerializer(found, many=True).data, "next": following})

    @extend_schema(operation_id="save_evaluation_case", request=NewCaseSerializer, responses={201: SavedCaseSerializer})
    def post(self, request: Request) -> Response:
        """Save a trace as a case. It belongs to the trace's user, and is exported and erased with them."""
        require(self.actor, Scope.REVIEW)
        asked = self.body(NewCaseSerializer)

        def write() -> Receipt:
            case = save_case(actor=self.actor, **asked)
            return Receipt(case.user_id, {"id": str(case.id)})

        case_id = self.once(write)["id"]
        with tenant_scope(self.actor.tenant_id):
            case = visible_cases(self.actor).filter(id=case_id).first()
        if case is None:
            raise NotFound("This case has been removed since.")
        return Response(SavedCaseSerializer(case).data, status=201)


class CaseDetail(ApiView):
    @extend_schema(operation_id="delete_evaluation_case", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a saved case and its results."""
        delete_case(actor=self.actor, case_id=id)
        return Response(status=204)
