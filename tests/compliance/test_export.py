import csv
import hashlib
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from compliance.erasure.requesting import request_erasure
from compliance.erasure.targets import find_target
from compliance.export import building, writing
from compliance.export.requesting import request_export
from compliance.export.spreadsheet import as_text
from compliance.inventory import STORES
from compliance.models import Export, ExportChunk
from compliance.tasks import purge_exports
from memories.models import MemoryRecord
from memories.services.jobs import run_job
from memplatform.celery import app
from tenants.models import AuditEvent, EndUser
from tenants.scope import tenant_scope
from tests.compliance.archives import download, export, files_of, rows_of
from tests.support import at_once


def stored(api, model, **lookups):
    with tenant_scope(api.tenant.id):
        return model.objects.filter(**lookups).count()


def test_an_archive_holds_every_store_of_one_person_under_checksums(api, monkeypatch):
    monkeypatch.setattr(building, "CHUNK_BYTES", 1000)
    api.say("I live in Graz.", "我对花生过敏。", "<script>alert(1)</script>\u2028")
    api.search("Where do I live?")
    api.say("I live in Zanzibar.", user_id="u2", namespace="zanzibar")
    api.remember("The office is in Zanzibar.", shared=True)

    made = export(api)
    reply = api.request("GET", made["download_url"], headers={"Accept": "application/zip"})

    data = reply.getvalue()
    files = files_of(data)
    manifest = json.loads(files.pop("manifest.json"))
    assert (hashlib.sha256(data).hexdigest(), len(data)) == (made["sha256"], int(reply["Content-Length"]))
    assert manifest["files"] == {
        name: {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()} for name, content in files.items()
    }
    assert manifest["counts"] == {store.name: len(rows_of(data, store.name)) for store in STORES if store.exported}
    assert [manifest["counts"][name] for name in ("namespaces", "people", "messages", "traces")] == [1, 1, 3, 1]
    assert b"zanzibar" not in b"".join(files.values()).lower()
    page = files["index.html"].decode()
    assert ("花生" in page, "&lt;script&gt;" in page, "<script" in page) == (True, True, False)
    assert stored(api, AuditEvent, action="export.downloaded") == 1
    assert stored(api, ExportChunk) > 1


def test_no_page_cap_cuts_an_export_short(api):
    api.remember("Note 0.")
    with tenant_scope(api.tenant.id):
        first = MemoryRecord.objects.values().get()
        del first["id"]
        MemoryRecord.objects.bulk_create(
            MemoryRecord(**first | {"content": f"Note {n}.", "seat": str(n)}) for n in range(1, 1050)
        )

    data = download(api)

    assert [row["content"] for row in rows_of(data, "memories")] == [f"Note {n}." for n in range(1050)]
    assert [files_of(data)[name].count(b"Note ") for name in ("index.html", "memories.csv")] == [1050, 1050]


@pytest.mark.parametrize(
    "text",
    ["=1+1", " @SUM(A1)", "+49 30", "-x", "\t=1", "＝1", "007", "1234567890123456789", "1e5", "3/4", "Mar 3", "TRUE"],
)
def test_a_cell_that_a_spreadsheet_would_run_or_rewrite_is_marked_as_text(text):
    assert as_text(text) == f"'{text}"


def test_the_csv_has_a_bom_and_keeps_its_cells(api):
    api.remember('=HYPERLINK("x"),\n住在北京', user_id="007", key="zip", value="01234")
    api.remember("Has 2 cats.", user_id="007")

    text = files_of(download(api, user_id="007"))["memories.csv"].decode()

    first, second = csv.DictReader(StringIO(text.removeprefix("\ufeff")))
    assert text[0] == "\ufeff"
    assert (first["content"], first["user_id"], first["value"]) == ('\'=HYPERLINK("x"),\n住在北京', "'007", "'01234")
    assert second["content"] == "Has 2 cats."


def test_an_export_is_one_snapshot(api, monkeypatch):
    api.remember("Before.")
    add, late = writing._add, [lambda: api.remember("Meanwhile.")]
    monkeypatch.setattr(writing, "_add", lambda *given: (late and at_once([late.pop()]), add(*given))[1])

    assert [row["content"] for row in rows_of(download(api), "memories")] == ["Before."]
    assert len(api.known()) == 2


def test_the_tenants_export_has_everyone_but_a_person_whose_purge_is_pending(api, actor):
    api.say("I live in Zanzibar.")
    api.say("I live in Graz.", user_id="u2")
    api.remember("The office is in Linz.", shared=True)
    with tenant_scope(actor.tenant_id):
        request_erasure(actor=actor, target=find_target(actor, user_id="u1"), wake_worker=False)

    text = b"".join(files_of(download(api, tenant=api.tenant.slug)).values())

    assert (b"Zanzibar" in text, b"Graz" in text, b"Linz" in text) == (False, True, True)


def test_a_person_who_was_never_seen_gets_an_empty_archive_and_is_not_created(api):
    api.remember("The office is in Linz.", shared=True)

    made = export(api, user_id="nobody")

    assert (sum(made["counts"].values()), stored(api, EndUser)) == (0, 0)


def test_a_limited_key_is_refused_rather_than_given_a_part(api):
    api.remember("Likes tea.")
    whole, bound = export(api, tenant=api.tenant.slug), api.with_key(user_id="u1")

    api.with_key(namespaces=["default"]).post("exports/", {"user_id": "u1"}, status=403)
    bound.post("exports/", {"tenant": api.tenant.slug}, status=403)
    bound.get(whole["download_url"], expect=404)
    api.post("exports/", {}, status=400)
    assert len(rows_of(download(bound), "memories")) == 1


def test_an_expired_export_is_not_served_and_then_purged(api):
    old, fresh = export(api), export(api)
    with tenant_scope(api.tenant.id):
        Export.objects.filter(id=old["id"]).update(expires_at=timezone.now())

    api.get(old["download_url"], expect=404)
    purge_exports()

    assert (stored(api, ExportChunk), stored(api, Export, id=fresh["id"])) == (1, 1)
    assert purge_exports.name in app.conf.beat_schedule


@pytest.mark.parametrize(("scope", "removed"), [("user", 2), ("session", 2), ("memory", 2), ("shared", 3)])
def test_an_erasure_removes_the_exports_that_could_hold_its_content(api, scope, removed):
    api.say("I live in Zanzibar.")
    api.remember("Likes tea.", user_id="u2")
    target = {
        "user": {"user_id": "u1"},
        "session": {"user_id": "u1", "session_id": "s1"},
        "memory": {"memory_id": api.memories()[0]["id"]},
        "shared": {"memory_id": api.remember("The office is in Linz.", shared=True)["memory"]["id"]},
    }[scope]
    made = [export(api), export(api, tenant=api.tenant.slug), export(api, user_id="u2")]

    before = api.post("erasures/preview/", target)["counts"]
    receipt = api.post("erasures/", {**target, "wait": True})["receipt"]

    assert (before["exports"], receipt["counts"]["exports"], stored(api, ExportChunk)) == (
        removed,
        removed,
        3 - removed,
    )
    assert [each["id"] for each in api.get("exports/")["results"]] == [each["id"] for each in made[removed:]]


def test_an_export_in_flight_during_an_erasure_does_not_land(api, actor, monkeypatch):
    api.say("I live in Zanzibar.")
    add, late = writing._add, [lambda: api.post("erasures/", {"user_id": "u1", "wait": True}, status=200)]
    monkeypatch.setattr(writing, "_add", lambda *given: (late and at_once([late.pop()]), add(*given))[1])
    made = request_export(actor=actor, tenant=api.tenant.slug, wake_worker=False)

    run_job(tenant_id=actor.tenant_id, job_id=made.job_id)

    assert (late, stored(api, ExportChunk)) == ([], 0)
    api.get(f"exports/{made.id}/", expect=404)


def test_the_command_writes_a_private_file_and_overwrites_none(api, tmp_path):
    api.remember("Likes tea.")
    path = tmp_path / "out.zip"
    arguments = ("export", api.tenant.slug, "--user", "u1", "--output", path)

    call_command(*arguments, stdout=StringIO())

    with pytest.raises(CommandError, match="exists"):
        call_command(*arguments)
    assert (len(rows_of(path.read_bytes(), "memories")), path.stat().st_mode & 0o777) == (1, 0o600)
