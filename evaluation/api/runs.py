from dataclasses import asdict
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.comparison import VERDICTS
from evaluation.measuring.checks import DEFAULT_CONTEXT_TOKENS, FEWEST_CONTEXT_TOKENS, LARGEST_SETTING, RunSettings
from evaluation.models import Origin, Run
from evaluation.services.access import compare_runs, failures_of, get_run, require, visible_runs
from evaluation.services.runs import start_run
from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, JsonObjectField, StrictSerializer
from memories.models import JobStatus
from memories.retrieval.request import FAST, THOROUGH
from memories.services.idempotency import Receipt
from memories.services.operations import wait_for
from tenants.rights import Scope
from tenants.scope import tenant_scope


class RunChoicesSerializer(StrictSerializer):
    data_set = IdentifierField(default=Origin.BUNDLED.value, help_text="`bundled`, `saved`, or an upload's name.")
    mode = serializers.ChoiceField([FAST, THOROUGH], default=FAST)
    context_tokens = serializers.IntegerField(
        default=DEFAULT_CONTEXT_TOKENS,
        allow_null=True,
        min_value=FEWEST_CONTEXT_TOKENS,
        max_value=LARGEST_SETTING,
        help_text="Null leaves out the end-to-end level.",
    )
    limit = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=LARGEST_SETTING, help_text="Use only the first users."
    )


class RunRequestSerializer(RunChoicesSerializer):
    wait = serializers.BooleanField(default=False)


class EvaluationRunSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    data_set = serializers.CharField(source="data_set.name")
    status = serializers.ChoiceField(JobStatus.choices)
    job_id = serializers.UUIDField(allow_null=True)
    requested_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    settings = JsonObjectField()
    environment = JsonObjectField(help_text="The version, models and policy that it ran with.")
    done = serializers.IntegerField(help_text="How many of the `total` users are done.")
    total = serializers.IntegerField()
    report = JsonObjectField(help_text="Once completed: `metrics`, the `checks` behind each, `categories`, `warnings`.")
    problem = serializers.CharField(help_text="Why it could not be run.")


class FailedCaseSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    case_id = serializers.UUIDField(allow_null=True)
    failed = serializers.ListField(child=serializers.CharField(), help_text="The metrics that it fell short on.")
    scores = serializers.DictField(child=serializers.FloatField())
    details = JsonObjectField(
        help_text="`subject`, `expected`, `unwanted`, `found`, `context`, `reply`. Empty after a removal."
    )


class DifferenceSerializer(serializers.Serializer[Any]):
    metric = serializers.CharField()
    pairs = serializers.IntegerField()
    baseline = serializers.FloatField()
    value = serializers.FloatField()
    difference = serializers.FloatField()
    low = serializers.FloatField(allow_null=True, help_text="Of the difference's 95% interval; null with few pairs.")
    high = serializers.FloatField(allow_null=True)
    verdict = serializers.ChoiceField(VERDICTS)


class ComparisonSerializer(serializers.Serializer[Any]):
    run_id = serializers.UUIDField()
    baseline_id = serializers.UUIDField()
    differences = DifferenceSerializer(many=True)


class RunList(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_evaluation_runs", responses=page_of(EvaluationRunSerializer))
    def get(self, request: Request) -> Response:
        """Evaluation runs, newest first."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(visible_runs(self.actor))
        return Response({"results": EvaluationRunSerializer(found, many=True).data, "next": following})

    @extend_schema(
        operation_id="start_evaluation_run",
        request=RunRequestSerializer,
        responses={200: EvaluationRunSerializer, 202: EvaluationRunSerializer},
    )
    def post(self, request: Request) -> Response:
        """Measure memory on a data set, in a scratch tenant."""
        require(self.actor, Scope.REVIEW)
        asked = self.body(RunRequestSerializer)
        wait, name = asked.pop("wait"), asked.pop("data_set")

        def write() -> Receipt:
            run = start_run(actor=self.actor, data_set=name, settings=RunSettings(**asked))
            return Receipt(None, {"id": str(run.id)})

        run_id = self.once(write)["id"]
        run = self._own(run_id)
        if wait:
            wait_for(run)
            run = self._own(run_id)
        return Response(EvaluationRunSerializer(run).data, status=200 if wait and run.finished_at else 202)

    def _own(self, run_id: UUID) -> Run:
        with tenant_scope(self.actor.tenant_id):
            return get_run(self.actor, run_id, scope=Scope.REVIEW)


class RunDetail(ApiView):
    @extend_schema(operation_id="get_evaluation_run", responses=EvaluationRunSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """A run's settings, progress and figures."""
        with tenant_scope(self.actor.tenant_id):
            return Response(EvaluationRunSerializer(get_run(self.actor, id)).data)


class RunFailures(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_evaluation_failures", responses=page_of(FailedCaseSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """Each case that a run failed, with what was expected and what was found."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(failures_of(self.actor, get_run(self.actor, id)), oldest_first=True)
        return Response({"results": FailedCaseSerializer(found, many=True).data, "next": following})


class RunComparison(ApiView):
    @extend_schema(operation_id="compare_evaluation_runs", responses=ComparisonSerializer)
    def get(self, request: Request, id: UUID, baseline: UUID) -> Response:
        """How a run differs from a baseline on the checks that they share, with paired bootstrap intervals."""
        with tenant_scope(self.actor.tenant_id):
            differences = compare_runs(run=get_run(self.actor, id), baseline=get_run(self.actor, baseline))
        return Response({"run_id": id, "baseline_id": baseline, "differences": [*map(asdict, differences)]})
