"""mem0's `add`: a conversation to learn from, or with `infer=False` statements to keep as they are."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from integrations.mem0.base import FixedField, LastDayField, Mem0View, VersionedSerializer
from integrations.mem0.presenting import owner_of, present
from integrations.mem0.resending import add_thread
from integrations.mem0.selection import identifier, read_selection
from memories.api.fields import IdentifierField, JsonObjectField, TimeField
from memories.api.memories import LONGEST_CONTENT
from memories.api.messages import MOST_MESSAGES, IncomingMessageSerializer
from memories.language.cleaning import message_text
from memories.models import JobStatus, Role
from memories.retrieval.activity import get_job
from memories.retrieval.records import visible_memories
from memories.services.idempotency import Receipt
from memories.services.messages import IncomingMessage
from memories.services.owed import wait_until_settled
from memories.services.remembering import Statement, remember
from memories.services.replays import PROMPT_ROLES
from tenants.actors import Actor
from tenants.errors import Invalid, NotStored
from tenants.models import IDENTIFIER_LENGTH
from tenants.rights import Scope, Source
from tenants.scope import tenant_scope

# Callers that expect mem0's queued reply set short time-outs.
USUAL_WAIT_SECONDS = 5
EVENTS = {"created": "ADD", "replaced": "UPDATE", "forgotten": "DELETE"}
STATUSES: dict[str, str] = {JobStatus.COMPLETED: "SUCCEEDED", JobStatus.FAILED: "FAILED"}
SOURCES: dict[str, str] = {Role.USER: Source.USER, Role.TOOL: Source.TOOL, Role.ASSISTANT: Source.INFERRED}


class TimestampField(TimeField):
    def to_internal_value(self, data: Any) -> datetime:
        if isinstance(data, int | float) and not isinstance(data, bool):
            with suppress(ValueError, OverflowError, OSError):
                data = datetime.fromtimestamp(data, UTC).isoformat()
        if not isinstance(data, str):
            raise serializers.ValidationError("Must be Unix time in seconds, or an ISO 8601 time.")
        return super().to_internal_value(data)


class AddSerializer(VersionedSerializer):
    messages = serializers.ListSerializer[Any](
        child=IncomingMessageSerializer(), allow_empty=False, max_length=MOST_MESSAGES
    )
    user_id = IdentifierField(required=False)
    agent_id = IdentifierField(required=False)
    run_id = IdentifierField(required=False)
    filters = JsonObjectField(required=False)
    metadata = JsonObjectField(default=dict)
    infer = serializers.BooleanField(default=True)
    timestamp = TimestampField(default=None)
    expiration_date = LastDayField(default=None)
    async_mode = serializers.BooleanField(default=None, allow_null=True)
    immutable = FixedField(False)


class Add(Mem0View):
    def post(self, request: Request) -> Response:
        options = self.body(AddSerializer)
        self.actor.require_write(shared=False)
        owner = _owner(options)
        messages = [
            replace(m, created_at=m.created_at or options["timestamp"], metadata=options["metadata"] | m.metadata)
            for m in options["messages"]
        ]
        try:
            return Response((self._learn if options["infer"] else self._keep)(messages, owner, options))
        except NotStored as kept_out:
            return Response({"results": [], "stored": False, "reason": kept_out.code, "message": kept_out.detail})

    def _learn(self, messages: list[IncomingMessage], owner: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
        if options["expiration_date"]:
            raise Invalid("This option is supported only with infer=False.", field="expiration_date")
        # A run is a conversation, and a session belongs to one agent.
        session = "/".join(filter(None, [owner.get("agent_id"), owner.get("run_id")]))[:IDENTIFIER_LENGTH]

        def write() -> Receipt:
            session_id = session if "run_id" in owner else None
            job = add_thread(actor=self.actor, messages=messages, session_id=session_id, **owner)
            return Receipt(job.user_id, {"job_id": str(job.id)})

        job_id = UUID(self.once(write)["job_id"])
        longest = settings.MEMPLATFORM_WAIT_SECONDS
        patience = {None: min(USUAL_WAIT_SECONDS, longest), False: longest, True: 0}[options["async_mode"]]
        wait_until_settled(job_id, seconds=patience)
        with tenant_scope(self.actor.tenant_id):
            job = get_job(self.actor, job_id)
            results = _results(self.actor, job.decisions)
        return {"event_id": job_id, "status": STATUSES.get(job.status, "PENDING"), "results": results}

    def _keep(self, messages: list[IncomingMessage], owner: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
        statements = [
            _statement(self.actor, message, owner, options["expiration_date"])
            for message in messages
            if message.role not in PROMPT_ROLES and message_text(message.content).strip()
        ]
        if not statements:
            raise Invalid("There is no text to remember. A system prompt is never kept as a memory.", field="messages")

        def write() -> Receipt:
            with tenant_scope(self.actor.tenant_id):
                kept = [remember(actor=self.actor, statement=statement) for statement in statements]
            return Receipt(kept[0].memory.user_id, {"decisions": [each.as_decision() for each in kept]})

        decisions = self.once(write)["decisions"]
        with tenant_scope(self.actor.tenant_id):
            return {"status": STATUSES[JobStatus.COMPLETED], "results": _results(self.actor, decisions)}


def _statement(actor: Actor, message: IncomingMessage, owner: dict[str, Any], expires_at: datetime | None) -> Statement:
    content = message_text(message.content).strip()
    if len(content) > LONGEST_CONTENT:
        raise Invalid(f"With infer=False, each holds at most {LONGEST_CONTENT:,} characters.", field="messages")
    is_the_users = message.role == Role.USER and not message.name
    return Statement(
        content=content,
        source=actor.capped(SOURCES[message.role]),
        # Stating the sense keeps the text out of a slot: another speaker's "I" must not replace the user's facts.
        negated=None if is_the_users else False,
        stated_at=message.created_at,
        expires_at=expires_at,
        metadata=message.metadata | ({"actor_id": message.name} if message.name else {}),
        **owner,
    )


def _results(actor: Actor, decisions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    decisions = [decision for decision in decisions if decision.get("memory_id")]
    records = visible_memories(actor).filter(id__in=[decision["memory_id"] for decision in decisions])
    # A key that may only write learns what became of its write, and nothing that others wrote.
    readable = records.select_related("user") if actor.can(Scope.READ) else records.none()
    memories = {str(record.id): present(record, owner_of(record)) for record in readable}
    return [
        memories.get(decision["memory_id"], {"id": decision["memory_id"]})
        | {"event": EVENTS.get(decision["outcome"], "NONE"), "outcome": decision["outcome"]}
        for decision in decisions
    ]


def _owner(options: dict[str, Any]) -> dict[str, Any]:
    """The client's typed options put the ids in `filters`."""
    selection = read_selection({name: value for name, value in options.items() if name != "metadata"})
    if any(name not in ("agent_id", "run_id") or test.keys() != {"eq"} for name, test in selection.filters.items()):
        raise Invalid("An add takes one user_id, agent_id and run_id at most, and no wildcard.", field="filters")
    ids = {name: identifier(test["eq"], name) for name, test in selection.filters.items()}
    return {"user_id": selection.user_id, **ids}
