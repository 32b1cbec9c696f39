"""Plays the invented stories beside this file through the services, as an agent's calls would."""

import time
import tomllib
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from evaluation.models import Case
from evaluation.services.cases import save_case
from memories.models import Job, JobStatus, MemoryRecord
from memories.retrieval.context.building import build_context
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.request import SearchRequest
from memories.retrieval.search import search
from memories.services.correction import correct_memory
from memories.services.curation import archive_memory, give_feedback
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.remembering import Statement, remember
from memories.services.review import confirm_memory
from memplatform.demo.operations import show_operations
from tenants.actors import Actor, system_actor
from tenants.errors import WrongState
from tenants.models import AuditEvent, EndUser, Membership, Tenant
from tenants.rights import Role
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.members import set_member
from tenants.services.namespaces import set_policy
from tenants.services.provisioning import create_tenant

SPARE_TENANT = "demo"
STARTED, FILLED = "demo.started", "demo.filled"


def tenant_for_demo(*, slug: str) -> Tenant:
    """The named tenant, unless it is in use: invented knowledge must not reach real searches."""
    first = Tenant.objects.filter(slug=slug).first() or create_tenant(slug=slug)
    if not _holds_real_data(first):
        return first
    if spare := Tenant.objects.filter(slug=SPARE_TENANT).first():
        if _holds_real_data(spare):
            raise WrongState(f"The tenants '{slug}' and '{SPARE_TENANT}' are in use. Name an empty one with --tenant.")
        return spare
    spare = create_tenant(slug=SPARE_TENANT)
    for owner in Membership.objects.filter(tenant=first, role=Role.OWNER):
        set_member(actor=system_actor(spare.id), account=owner.account, role=Role.OWNER)
    return spare


def fill_demo(*, tenant: Tenant) -> bool:
    """False if it was filled before. An interrupted run is replayed with the same times, which adds nothing twice."""
    actor = system_actor(tenant.id, "demo")
    with tenant_scope(tenant.id):
        if _marks(tenant, FILLED):
            return False
        if not _marks(tenant, STARTED):
            audit(actor=actor, action=STARTED, target=tenant)
        began = _marks(tenant, STARTED)[0]
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        story = tomllib.loads(path.read_text(encoding="utf-8"))
        for name, policy in story["namespaces"].items():
            set_policy(actor=actor, name=name, **policy)
        player = _Player(actor, began, namespace=path.stem)
        for step in story["steps"]:
            getattr(player, step.pop("do"))(**step)
    show_operations(actor)
    with tenant_scope(tenant.id):
        audit(actor=actor, action=FILLED, target=tenant)
    return True


def _marks(tenant: Tenant, action: str) -> list[datetime]:
    return list(AuditEvent.objects.filter(target_id=tenant.id, action=action).values_list("created_at", flat=True))


def _holds_real_data(tenant: Tenant) -> bool:
    with tenant_scope(tenant.id):
        return not _marks(tenant, STARTED) and (EndUser.objects.exists() or MemoryRecord.objects.exists())


class _Player:
    """Each public method is a value of a step's `do`. A step names an earlier memory by its `label`."""

    def __init__(self, actor: Actor, began: datetime, *, namespace: str) -> None:
        self._actor, self._began, self._namespace = actor, began, namespace
        self._labelled: dict[str, UUID] = {}

    def talk(self, *, user_id: str, session_id: str, days_ago: float, turns: list[str]) -> None:
        """The user speaks first, and the two take turns."""
        messages = [
            IncomingMessage(
                role="assistant" if number % 2 else "user",
                content=text,
                external_id=f"m{number}",
                created_at=self._began - timedelta(days=days_ago, minutes=len(turns) - number),
            )
            for number, text in enumerate(turns)
        ]
        job = add_messages(
            actor=self._actor,
            user_id=user_id,
            session_id=session_id,
            namespace=self._namespace,
            agent_id=f"{self._namespace}-agent",
            messages=messages,
            wake_worker=False,
        )
        self._finish(job)

    def remember(self, *, days_ago: float, label: str = "", built_on: str = "", **fields: Any) -> None:
        statement = Statement(
            **{"namespace": self._namespace, **fields},
            stated_at=self._began - timedelta(days=days_ago),
            derived_from=[self._labelled[built_on]] if built_on else [],
        )
        self._labelled[label] = remember(actor=self._actor, statement=statement).memory.id

    def search(self, *, user_id: str, queries: list[str]) -> None:
        for query in queries:
            search(actor=self._actor, request=SearchRequest(user_id=user_id, query=query, top_k=5, min_score=0.1))

    def case(self, *, user_id: str, query: str, answer: str) -> None:
        with tenant_scope(self._actor.tenant_id):
            if Case.objects.filter(question=query).exists():
                return
        outcome = search(actor=self._actor, request=SearchRequest(user_id=user_id, query=query, top_k=5))
        save_case(actor=self._actor, trace_id=outcome.trace_id, answer=answer)

    def context(self, **fields: Any) -> None:
        build_context(actor=self._actor, request=ContextRequest(**fields))

    def feedback(self, *, label: str, helpful: bool, comment: str = "") -> None:
        give_feedback(actor=self._actor, memory_id=self._labelled[label], helpful=helpful, comment=comment)

    def correct(self, *, label: str, **fields: Any) -> None:
        correct_memory(actor=self._actor, memory_id=self._labelled[label], fields=fields)

    def confirm(self, *, label: str) -> None:
        confirm_memory(actor=self._actor, memory_id=self._labelled[label])

    def archive(self, *, label: str) -> None:
        # A replayed run finds it archived already.
        with suppress(WrongState):
            archive_memory(actor=self._actor, memory_id=self._labelled[label])

    def _finish(self, job: Job) -> None:
        """Run it here, with whatever is ahead of it. A running worker may get to one first."""
        while True:
            with tenant_scope(job.tenant_id):
                waiting = Job.objects.filter(user=job.user_id, status=JobStatus.PENDING).order_by("id").first()
            if waiting is None:
                return
            run_job(tenant_id=job.tenant_id, job_id=waiting.id)
            time.sleep(0.05)
