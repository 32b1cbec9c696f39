import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from compliance.erasure.requesting import request_erasure
from compliance.erasure.targets import find_target
from compliance.models import Erasure, Export, Import
from memories.models import Job, MemoryRecord, Session
from memories.services.operations import wait_for
from tenants.admin.stale_forms import PAGE_TENANT
from tenants.models import AuditEvent, EndUser, Membership
from tenants.scope import tenant_scope
from tests.operators import join, new_operator, page_url, signed_in
from tests.support import new_tenant

CSV = b"user_id,content,date\nbo,Likes <b>tea</b>.,2024-03-05\nbo,Likes rain.,01/02/2024\n"


@pytest.fixture
def owner(tenant):
    return signed_in(new_operator(tenant))


@pytest.fixture
def person(api):
    api.say("I live in Lisbon.", user_id="ana lima")
    return newest(api.tenant, EndUser)


def newest(tenant, model):
    with tenant_scope(tenant.id):
        return model.objects.order_by("id").last()


def finished(client, tenant, model, reply):
    """The page that a request led to, once its work is done."""
    assert reply.status_code == 302
    wait_for(newest(tenant, model))
    page = client.get(reply.url)
    assert page.status_code == 200
    assert "Refresh" not in page
    assert not re.search(r"""\s(style|on[a-z]+)=["']""", page.text[page.text.index('class="compliance') :])
    return page


@pytest.mark.parametrize(
    ("role", "namespaces", "allowed"),
    [
        ("owner", None, {"export", "hold", "opt_out", "erase"}),
        ("compliance", None, {"export", "hold", "opt_out", "erase"}),
        ("compliance", ["default"], set()),
        ("operator", None, {"opt_out"}),
        ("viewer", None, set()),
    ],
)
def test_a_persons_button_shows_exactly_when_it_works(api, person, role, namespaces, allowed):
    client = signed_in(new_operator(api.tenant, role, namespaces))
    page = client.get(page_url(EndUser, "change", person.id)).text
    labels = {"export": "Export</button>", "hold": "Place a hold", "opt_out": "Switch on", "erase": "/erase/"}
    assert {name for name, label in labels.items() if label in page} == allowed
    for model in (Session, MemoryRecord):
        id = newest(api.tenant, model).id
        url = page_url(model, "erase", id)
        assert (url in client.get(page_url(model, "change", id)).text) == ("erase" in allowed)
        assert client.get(url).status_code == (200 if "erase" in allowed else 403)

    for name, switch in [("export", ""), ("hold", "on"), ("hold", "off"), ("opt_out", "on"), ("erase", "")]:
        client.post(page_url(EndUser, name, person.id), {"switch": switch, "confirmation": "ana lima"})
    actions = {
        "export": "export.requested",
        "hold": "legal_hold.placed",
        "opt_out": "opt_out.set",
        "erase": "erasure.requested",
    }
    with tenant_scope(api.tenant.id):
        assert {name for name, action in actions.items() if AuditEvent.objects.filter(action=action)} == allowed


def test_an_operator_cannot_switch_do_not_remember_off(api, person, owner):
    client, url = signed_in(new_operator(api.tenant, "operator")), page_url(EndUser, "opt_out", person.id)
    assert "Switch off" not in client.post(url, {"switch": "on"}, follow=True).text
    client.post(url, {"switch": "off"})
    assert api.get("people/opt-out/", user_id="ana lima")["opted_out"]
    assert "Switch on" in owner.post(url, {"switch": "off"}, follow=True).text


def test_an_export_downloads_by_post_and_is_audited(api, person, owner):
    page = finished(owner, api.tenant, Export, owner.post(page_url(EndUser, "export", person.id)))
    url = page_url(Export, "download", newest(api.tenant, Export).id)
    assert url in page.text
    assert owner.get(url).status_code == 405
    for stranger in (new_operator(api.tenant, "operator"), new_operator(new_tenant())):
        assert not signed_in(stranger).post(url).streaming
    archive = zipfile.ZipFile(io.BytesIO(owner.post(url).getvalue()))
    assert b"Lisbon" in archive.read("data/memories.jsonl")
    assert newest(api.tenant, AuditEvent).action == "export.downloaded"


def test_a_wrong_confirmation_or_a_hold_erases_nothing(api, person, owner):
    url = page_url(EndUser, "erase", person.id)
    assert "does not match" in owner.post(url, {"confirmation": "ana"}).text
    owner.post(page_url(EndUser, "hold", person.id), {"switch": "on"})
    blocked = owner.post(url, {"confirmation": "ana lima"}, follow=True, headers={"Referer": url}).text
    assert "This person is under a legal hold" in blocked
    assert "Erase for good" not in blocked
    assert newest(api.tenant, Erasure) is None


@pytest.mark.parametrize(("model", "phrase"), [(EndUser, "ana lima"), (Session, "s1"), (MemoryRecord, "erase")])
def test_an_erasure_leaves_a_receipt_that_is_found_by_user_id(api, person, owner, model, phrase):
    url = page_url(model, "erase", newest(api.tenant, model).id)
    assert ("Messages", 1) in owner.get(url).context["counts"]
    receipt = finished(owner, api.tenant, Erasure, owner.post(url, {"confirmation": phrase}))
    assert ("Messages", 1, 0) in receipt.context["stores"]
    assert "ana lima" not in receipt.text
    assert api.found("Where do I live?", user_id="ana lima") == ""
    link, look_up = receipt.request["PATH_INFO"], page_url(Erasure, "look_up")
    assert link in owner.post(look_up, {"user_id": "ana lima"}).text
    assert link not in owner.post(look_up, {"user_id": "ana"}).text


def test_a_fresh_scan_reports_what_the_closing_one_could_not_see(api, person, owner):
    reply = owner.post(page_url(EndUser, "erase", person.id), {"confirmation": "ana lima"})
    finished(owner, api.tenant, Erasure, reply)
    assert "made just now, found nothing" in owner.get(reply.url, {"scan": ""}).text
    with tenant_scope(api.tenant.id):
        EndUser.objects.create(id=person.id, external_id="restored")
    assert "still found: 1" in owner.get(reply.url, {"scan": ""}).text


def test_unfinished_work_refreshes_and_its_job_belongs_to_nobody(tenant, actor, owner):
    with tenant_scope(tenant.id):
        erasure = request_erasure(actor=actor, target=find_target(actor, user_id="u1"), wake_worker=False)
    page = owner.get(page_url(Erasure, "change", erasure.id))
    assert page["Refresh"]
    assert "found nothing" not in page.text
    for url in (page_url(Job), page_url(Job, "change", erasure.job_id)):
        text = owner.get(url).text
        assert re.search(r">\s*Erasure\s*<", text)
        assert "Shared" not in text
    assert "waiting now" in owner.get("/admin/").text


def test_only_an_owner_erases_the_tenant_and_still_gets_the_receipt(api, person, owner):
    tenant, url = api.tenant, reverse("admin:tenant_erase")
    officer = signed_in(new_operator(tenant, "compliance"))
    assert url in owner.get(reverse("admin:whole_tenant")).text
    assert url not in officer.get(reverse("admin:whole_tenant")).text
    officer.post(url, {"confirmation": tenant.slug})
    owner.post(url, {"confirmation": "erase"})
    assert newest(tenant, Erasure) is None

    reply = owner.post(url, {"confirmation": tenant.slug})
    assert "The closing scan found nothing" in finished(owner, tenant, Erasure, reply).text
    assert not Membership.objects.filter(tenant=tenant).exists()
    assert officer.get(reply.url).status_code == owner.get("/admin/").status_code == 302


def test_the_tenants_buttons_act_only_on_the_tenant_that_their_page_showed(api):
    client = signed_in(join(new_operator(other := new_tenant()), api.tenant))
    client.post(reverse("admin:switch_tenant"), {"tenant": api.tenant.id})
    for shown, works in [(other, False), (api.tenant, True)]:
        client.post(reverse("admin:tenant_hold"), {PAGE_TENANT: shown.id, "switch": "on"})
        client.post(reverse("admin:tenant_export"), {PAGE_TENANT: shown.id})
        assert api.get("tenant/legal-hold/")["held"] == works
        assert [export["whole_tenant"] for export in api.get("exports/")["results"]] == [True] * works


def test_an_import_is_previewed_then_run_with_its_problems_listed(api, owner):
    def send(client, content=CSV, **fields):
        return client.post(reverse("admin:import_upload"), {"file": SimpleUploadedFile("a.csv", content), **fields})

    assert send(signed_in(new_operator(api.tenant, "operator")), start="").status_code == 403
    assert send(owner, encoding="no-such").context["form"].errors.keys() == {"encoding"}
    assert send(owner, b"PK\x03\x04 broken", start="").context["form"].errors
    preview = send(owner)
    assert "Likes &lt;b&gt;tea" in preview.text
    assert [problem["row"] for problem in preview.context["problems"]] == [3]
    assert send(owner, date_order="day_first").context["problems"] == []
    assert newest(api.tenant, Import) is None

    page = finished(owner, api.tenant, Import, send(owner, start=""))
    assert [problem.row for problem in page.context["problems"]] == [3]
    assert "2 of 2 rows" in page.text
    assert api.known("bo") == ["Likes <b>tea</b>."]


def test_an_archive_is_imported_into_another_tenant(api, person, other_api):
    export = api.post("exports/", {"user_id": "ana lima", "wait": True})
    archive = api.request("GET", f"exports/{export['id']}/download/").getvalue()
    client, url = signed_in(new_operator(other_api.tenant)), reverse("admin:import_upload")
    assert ("Messages", 1) in client.post(url, {"file": SimpleUploadedFile("a.zip", archive)}).context["counts"]
    finished(
        client, other_api.tenant, Import, client.post(url, {"file": SimpleUploadedFile("a", archive), "start": ""})
    )
    assert "Lisbon" in other_api.found("Where do I live?", user_id="ana lima")
