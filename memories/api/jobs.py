from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import JsonObjectField, StrictSerializer
from memories.api.presenting import MemorySerializer, memories_by_id
from memories.models import Job, JobKind, JobStatus
from memories.monitoring.reporting import OTEL_TRACE_ID
from memories.retrieval.activity import get_job
from memories.services.idempotency import Receipt
from memories.services.jobs import retry_job
from tenants.actors import Actor
from tenants.rights import Scope
from tenants.scope import tenant_scope


class DecisionSerializer(serializers.Serializer[Any]):
    outcome = serializers.CharField(help_text="An outcome of POST /memories/, or `forgotten`.")
    reason = serializers.CharField()
    memory = MemorySerializer(allow_null=True)
    conflict_id = serializers.UUIDField(allow_null=True)


class SkippedSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    message_id = serializers.UUIDField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class ExtractionSerializer(serializers.Serializer[Any]):
    extractor = serializers.CharField(
        allow_blank=True, help_text="`builtin`, `llm`, a custom name, or empty if none ran."
    )
    prompt_tokens = serializers.IntegerField()
    completion_tokens = serializers.IntegerField()


class JobSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    job_id = serializers.UUIDField()
    kind = serializers.ChoiceField(JobKind.choices)
    status = serializers.ChoiceField(JobStatus.choices)
    message_ids = serializers.ListField(child=serializers.UUIDField(), help_text="The messages that were stored.")
    duplicates = serializers.IntegerField(help_text="How many were left out, as their external_id was seen before.")
    decisions = DecisionSerializer(many=True, required=False, help_text="Present once the job has completed.")
    skipped = SkippedSerializer(many=True, required=False, help_text="Words that were read and not kept, and why.")
    extraction = ExtractionSerializer(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    error = serializers.CharField(allow_null=True)
    attempts = serializers.IntegerField()
    timings = JsonObjectField(help_text="Milliseconds by stage.")
    otel_trace_id = serializers.CharField(
        allow_null=True, help_text="The OpenTelemetry trace that holds its spans, if any were sent."
    )
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


def present_job(actor: Actor, job: Job) -> dict[str, Any]:
    reply = {
        "id": job.id,
        "job_id": job.id,
        "message_ids": job.payload.get("message_ids", []),
        "duplicates": job.payload.get("duplicates", 0),
        "extraction": job.payload.get("extraction"),
        "error": job.error or None,
        "otel_trace_id": job.payload.get(OTEL_TRACE_ID),
    }
    for name in ("kind", "status", "warnings", "attempts", "timings", "created_at", "finished_at"):
        reply[name] = getattr(job, name)
    if job.status != JobStatus.COMPLETED:
        return reply
    memories = memories_by_id(actor, [decision.get("memory_id") for decision in job.decisions])
    reply["skipped"] = SkippedSerializer([d for d in job.decisions if d["outcome"] == "skipped"], many=True).data
    reply["decisions"] = [
        {
            "outcome": decision["outcome"],
            "reason": decision["reason"],
            "memory": memories.get(decision.get("memory_id")),
            "conflict_id": decision.get("conflict_id"),
        }
        for decision in job.decisions
        if decision["outcome"] != "skipped"
    ]
    return reply


class JobDetail(ApiView):
    @extend_schema(operation_id="get_job", responses=JobSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """What became of a write."""
        if not self.actor.can(Scope.WRITE):
            self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            return Response(present_job(self.actor, get_job(self.actor, id)))


class JobRetry(ApiView):
    @extend_schema(operation_id="retry_job", request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Run a failed job again."""
        self.body(StrictSerializer)
        self.once(lambda: Receipt(retry_job(actor=self.actor, job_id=id).user_id, {}))
        with tenant_scope(self.actor.tenant_id):
            return Response(present_job(self.actor, get_job(self.actor, id)), status=202)
