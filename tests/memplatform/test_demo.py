from io import StringIO

import pytest
from django.core.management import call_command

from compliance.models import Erasure, Export, Import
from compliance.running import run_here
from evaluation.models import Case, Run
from memories.models import Conflict, ConflictType, Job, MemoryRecord, Message, Trace
from memplatform.demo import filling
from memplatform.demo.operations import show_operations
from tenants.actors import system_actor
from tenants.admin.audit_labels import ACTIONS
from tenants.models import AuditEvent, Membership
from tenants.scope import tenant_scope
from tests.operators import new_operator

pytestmark = pytest.mark.slow


def counts(tenant, *models):
    with tenant_scope(tenant.id):
        return [model.objects.count() for model in models]


def test_the_demo_survives_an_interruption_fills_every_page_and_runs_once(tenant, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(filling, "build_context", interrupt)
        with pytest.raises(KeyboardInterrupt):
            filling.fill_demo(tenant=tenant)
    call_command("demo", tenant=tenant.slug, stdout=StringIO())
    show_operations(system_actor(tenant.id))
    assert counts(tenant, Import, Erasure, Export, Case, Run) == [1, 1, 1, 2, 1]
    with tenant_scope(tenant.id):
        run = Run.objects.get()
    run_here(run)
    assert run.metrics

    with tenant_scope(tenant.id):
        assert {event.action for event in AuditEvent.objects.all()} <= set(ACTIONS)
        # A reconfirmation is raised only once a memory has been stored for a day.
        expected = set(ConflictType.values) - {ConflictType.RECONFIRMATION}
        assert set(Conflict.objects.filter(resolved_at=None).values_list("type", flat=True)) == expected
        assert set(Job.objects.values_list("status", flat=True)) == {"completed"}
        assert {"active", "pending", "superseded", "archived"} <= {r.status for r in MemoryRecord.objects.all()}
        assert MemoryRecord.objects.filter(user=None).exists()
        assert len({trace.kind for trace in Trace.objects.all()}) == 2
        for model in (Message, MemoryRecord):
            texts = list(model.objects.values_list("user", "content"))
            assert len(texts) == len(set(texts))

    before, output = counts(tenant, MemoryRecord, Message, Trace, Job), StringIO()
    call_command("demo", tenant=tenant.slug, stdout=output)
    assert "already" in output.getvalue()
    assert counts(tenant, MemoryRecord, Message, Trace, Job) == before


def test_a_tenant_in_use_is_left_alone_and_its_owners_get_another(api):
    owner = new_operator(api.tenant)
    api.remember("Likes tea.")
    spare = filling.tenant_for_demo(slug=api.tenant.slug)
    assert spare.slug == "demo"
    assert [member.account for member in Membership.objects.filter(tenant=spare)] == [owner]
