"""A tenant with a row in every table and a target for every route. A new table or route adds its own here."""

from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

from compliance.models import Import, WaitingRow
from memories.models import Job, JobStatus, Session
from memories.services.summaries.extracting import store_extracts
from tenants.models import AuditEvent
from tenants.scope import tenant_scope
from tests.evaluation.samples import finished_run
from tests.product import eventually
from tests.stubs.webhooks import PUBLIC_URL
from tests.support import Api, new_tenant

MARKER = "zanzibar"
USER = "ada@example.org"
NAMESPACE = "private"
PLACE = {"user_id": USER, "namespace": NAMESPACE}
ITEM = {"labels": ["memories", USER, MARKER], "key": "trip"}


@dataclass
class World:
    api: Api
    ids: dict[str, str]

    def traces_in(self, reply):
        """The text and ids of this world that a reply gives away."""
        body = reply.getvalue()
        if reply.get("Content-Type") == "application/zip":
            body = ZipFile(BytesIO(body)).read("index.html")
        text = body.decode(errors="replace").lower()
        return [trace for trace in (MARKER, *self.ids.values()) if trace in text]

    def writes(self):
        """How many changes callers have made. A worker's events name no account, so they do not count."""
        eventually(lambda: not self._is_importing())  # An import alone goes on writing in its caller's name.
        with tenant_scope(self.api.tenant.id):
            return AuditEvent.objects.exclude(account_id=None).count()

    def _is_importing(self):
        with tenant_scope(self.api.tenant.id):
            return any(batch.status == JobStatus.PENDING for batch in Import.objects.all())


def build_world():
    api = Api.root_of(new_tenant())
    namespace = api.post("namespaces/", {"name": NAMESPACE}, headers={"Idempotency-Key": MARKER})
    key = api.post("keys/", {"name": "spare", "scopes": ["read"]})
    webhook = api.post("webhooks/", {"name": "all events", "url": PUBLIC_URL})
    job = api.say(f"I live in {MARKER.title()}.", session_id=f"chat-{MARKER}", **PLACE)

    gateway = {"entity": "gateway", "key": "host", **PLACE}
    memory = api.remember(f"The gateway is {MARKER}-1.", value=f"{MARKER}-1", **gateway)["memory"]
    api.patch(f"memories/{memory['id']}/", {"tags": [MARKER]})
    api.get(f"memories/{memory['id']}/")
    dispute = api.remember(f"The gateway is {MARKER}-2.", value=f"{MARKER}-2", source="tool", **gateway)
    child = api.remember(f"Deploys go through {MARKER}.", derived_from=[memory["id"]], **PLACE)["memory"]
    api.delete(f"memories/{child['id']}/")
    archived = api.remember(f"Once visited {MARKER}.", **PLACE)["memory"]
    api.post(f"memories/{archived['id']}/archive/")
    state = api.call("PUT", "state/", {**PLACE, "session_id": f"chat-{MARKER}", "key": "city", "value": MARKER})
    api.post("store/write/", {"namespace": NAMESPACE, "writes": [{**ITEM, "value": {"place": MARKER}}]})
    erasure = api.post("erasures/", {"user_id": "someone who left", "wait": True})
    api.call("PUT", "people/opt-out/", {"user_id": "someone who left", "opted_out": True})
    export = api.post("exports/", {"user_id": USER, "wait": True})
    imported = api.post("imports/?wait=true", b"user_id,content\nmover,Keeps bees.\nmover,")
    search = api.post("search/", {"user_id": USER, "query": "Where do I live?"})["trace_id"]
    case = api.post("evaluation/cases/", {"trace_id": search, "answer": MARKER})
    run = finished_run(api.tenant, name="sample", text="An upload belongs to nobody.")
    with tenant_scope(api.tenant.id):
        WaitingRow.objects.create(batch_id=imported["id"], position=0, number=2, fields={})
        session = Session.objects.get(external_id=f"chat-{MARKER}")
        store_extracts(session)
        result = run.results.get()
        Job.objects.filter(id=job["id"]).update(status=JobStatus.FAILED)

    ids = {
        "namespace": namespace["id"],
        "key": key["id"],
        "webhook": webhook["id"],
        "tenant": str(api.tenant.id),
        "session": str(session.id),
        "state": state["id"],
        "job": job["id"],
        "message": job["message_ids"][0],
        "memory": memory["id"],
        "archived": archived["id"],
        "erasure": erasure["id"],
        "export": export["id"],
        "import": imported["id"],
        "data_set": str(run.data_set_id),
        "run": str(run.id),
        "result": str(result.id),
        "case": case["id"],
        "search": search,
        "conflict": dispute["conflict_id"],
        "trace": api.get("traces/", user_id=USER)["results"][0]["id"],
    }
    return World(api, ids)
