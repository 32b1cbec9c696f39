import json
from io import BytesIO, StringIO
from urllib.parse import urlencode
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from compliance.importing import writing
from compliance.importing.readers.shapes import Options
from compliance.importing.requesting import start_import
from compliance.inventory import STORES
from compliance.models import WaitingRow
from compliance.running import run_here
from memories.models import Job, JobStatus
from memories.services.jobs import run_job
from tenants.scope import tenant_scope
from tenants.services.keys import authenticate

TABLE = "user_id,content,date\nu1,Keeps bees.,2024-03-05\nu1,Plays the oboe.,\nu2,Rows on Sundays.,\n"
CHAT = [{"role": "user", "content": "I live in Porto."}, {"role": "assistant", "content": "Noted."}]


def upload(api, data, *, path="imports/", status=200, **options):
    data = data if isinstance(data, bytes) else (data if isinstance(data, str) else json.dumps(data)).encode()
    return api.post(f"{path}?{urlencode({'wait': 'true', **options})}", data, status=status)


def problems(api, report):
    return [(each["row"], each["field"]) for each in api.get(f"imports/{report['id']}/problems/")["results"]]


def waiting(api, text):
    """An import that no worker has been told of."""
    return start_import(actor=authenticate(api.key), file=BytesIO(text.encode()), options=Options(), wake_worker=False)


def everything_stored(api):
    with tenant_scope(api.tenant.id):
        return str([list(store.of_tenant().values()) for store in STORES])


def learn_from_messages(api):
    api.say("Hello.", session_id="later")  # A user's jobs run in order.


def exported(api):
    export = api.post("exports/", {"user_id": "u1", "wait": True})
    return api.request("GET", f"exports/{export['id']}/download/").getvalue()


def test_a_form_upload_is_written_and_searchable(api):
    form = encode_multipart(BOUNDARY, {"file": BytesIO("内容\n对花生过敏。".encode("gbk")), "user_id": "u1", "wait": 1})

    report = api.post("imports/", form, headers={"Content-Type": MULTIPART_CONTENT}, status=200)

    assert (report["format"], report["encoding"], report["counts"]) == ("csv", "gb18030", {"created": 1})
    assert "花生" in api.found("过敏")
    with tenant_scope(api.tenant.id):
        assert not WaitingRow.objects.exists()


def test_a_preview_writes_nothing(api):
    before = everything_stored(api)

    preview = upload(api, TABLE + "u3,Late.,01/02/2024\nu3,,\n", path="imports/preview/")

    assert preview["counts"] == {"new": 3, "failed": 2}
    assert [(each["row"], each["field"]) for each in preview["problems"]] == [(5, "stated_at"), (6, "content")]
    assert preview["sample"][0]["content"] == "Keeps bees."
    assert everything_stored(api) == before


def test_a_second_run_changes_nothing_and_brings_nothing_back(api):
    upload(api, TABLE)
    api.delete(f"memories/{api.memories('u2')[0]['id']}/")
    before = api.memories()

    assert upload(api, TABLE)["counts"] == {"known": 3}
    assert (len(before), api.memories(), api.known("u2")) == (2, before, [])


def test_a_file_that_waits_twice_is_written_once(api):
    first, second = waiting(api, TABLE), waiting(api, TABLE)

    run_here(first)
    run_here(second)

    assert (first.counts, second.counts) == ({"created": 3}, {"known": 3})


def test_an_undated_row_neither_corroborates_nor_undoes_a_deletion(api):
    kept = api.remember("Keeps bees.")["memory"]
    api.delete(f"memories/{api.remember('Plays the oboe.')['memory']['id']}/")

    report = upload(api, "content\nKeeps bees.\nPlays the oboe.\n", user_id="u1")

    assert report["counts"] == {"known": 1, "rejected": 1}
    assert [(each["id"], each["confidence"]) for each in api.memories()] == [(kept["id"], kept["confidence"])]


@pytest.mark.parametrize("transcript", [CHAT, {"messages": CHAT}, "\n".join(map(json.dumps, CHAT))])
def test_a_transcript_is_stored_once_and_learned_from(api, transcript):
    first, second = (upload(api, transcript, user_id="u1") for _ in range(2))
    learn_from_messages(api)

    assert (first["format"], first["counts"], second["counts"]) == ("transcript", {"messages": 2}, {"known": 2})
    assert "Porto" in api.known()[0]


def test_a_conversation_that_has_grown_adds_only_its_new_messages(api):
    place = {"user_id": "u1", "session_id": "s1"}
    upload(api, {**place, "messages": CHAT})

    assert upload(api, {**place, "messages": CHAT * 2})["counts"] == {"known": 2, "messages": 2}


def test_an_undated_transcript_does_not_teach_a_deleted_fact_again(api):
    api.say("I live in Porto.")
    api.delete(f"memories/{api.memories()[0]['id']}/")

    assert upload(api, CHAT, user_id="u1")["counts"] == {"messages": 2}
    learn_from_messages(api)

    assert api.known() == []


def test_a_crash_halfway_resumes_where_it_was(api, monkeypatch):
    batch, remember = waiting(api, TABLE), writing.remember

    def die_at_the_second_row(*, actor, statement):
        result = remember(actor=actor, statement=statement)
        if "oboe" in statement.content:
            raise ConnectionError
        return result

    with monkeypatch.context() as patch:
        patch.setattr(writing, "remember", die_at_the_second_row)
        run_job(tenant_id=api.tenant.id, job_id=batch.job_id)
    halfway = api.get(f"imports/{batch.id}/")
    writing.write_waiting_rows(batch)

    assert (halfway["status"], halfway["done"], halfway["total"]) == ("pending", 1, 3)
    assert api.get(f"imports/{batch.id}/")["counts"] == {"created": 3}


def test_rows_are_dropped_once_their_failed_job_is_gone(api):
    abandoned, alive = waiting(api, TABLE), waiting(api, TABLE)

    with tenant_scope(api.tenant.id):
        Job.objects.filter(id=abandoned.job_id).delete()
        writing.drop_abandoned_rows(tenant_id=api.tenant.id)
        assert set(WaitingRow.objects.values_list("batch", flat=True)) == {alive.id}


def test_the_importers_limits_hold_for_each_row(api):
    limited = api.with_key("write", "manage", source_ceiling="tool", user_id="u1", namespaces=["default"])
    rows = [{}, {"source": "system"}, {"user_id": "u2"}, {"namespace": "other"}, {"shared": True}, {"kind": "private"}]

    report = upload(limited, [{"content": "Keeps bees.", **row} for row in rows], user_id="u1")

    assert problems(limited, report) == [(2, "source"), (3, "user_id"), (4, "namespace"), (5, "shared"), (6, "kind")]
    assert [each["source"] for each in api.memories()] == ["tool"]
    assert not [word for word in ("'u2'", "private") if word in everything_stored(api)]


@pytest.mark.parametrize("scope", ["write", "manage"])
def test_it_needs_both_write_and_manage(api, scope):
    upload(api.with_key(scope), TABLE, status=403)


def test_revoking_the_key_stops_its_import(api):
    key = api.post("keys/", {"name": "mover", "scopes": ["write", "manage"]})
    batch = waiting(type(api)(api.tenant, key["api_key"]), TABLE)
    api.delete(f"keys/{key['id']}/")

    run_here(batch)

    assert (batch.counts, api.known()) == ({"failed": 3}, [])


def test_no_secret_waits_in_the_database(api):
    said = [("assistant", "What is your password?"), ("system", "Be kind."), ("user", "tr0ub4dor")]
    said.append(("assistant", "I tried tr0ub4dor."))
    chat = {"user_id": "u1", "messages": [{"role": role, "content": text} for role, text in said]}
    memory = {"user_id": "u1", "content": "My password is hunter22!", "api_key": "c0rrect-h0rse"}

    waiting(api, json.dumps([chat, memory]))

    stored = everything_stored(api)
    assert "I tried" in stored
    assert not [secret for secret in ("tr0ub4dor", "hunter22", "c0rrect-h0rse") if secret in stored]


def test_an_erasure_reaches_a_waiting_import_and_no_import_undoes_it(api):
    batch = waiting(api, TABLE)

    api.post("erasures/", {"user_id": "u1", "wait": True})
    run_here(batch)
    again = upload(api, TABLE)

    assert (batch.counts, again["counts"]) == ({"created": 1, "erased": 2}, {"known": 1, "failed": 2})
    assert not [word for word in ("'u1'", "bees", "oboe") if word in everything_stored(api)]


def test_erasing_a_session_reaches_its_waiting_messages(api):
    api.say("Hello.", session_id="s1")
    batch = waiting(api, json.dumps({"user_id": "u1", "session_id": "s1", "messages": CHAT}))

    api.post("erasures/", {"user_id": "u1", "session_id": "s1", "wait": True})
    run_here(batch)

    assert batch.counts == {"erased": 2}
    assert "Porto" not in everything_stored(api)


def test_the_exported_csv_reads_back(api, other_api):
    api.say("I am allergic to peanuts.", "I am allergic to shellfish.", "I live in Porto.", "I moved to Lisbon.")
    api.remember("=1+1 is her nickname", tags=["a, b"], metadata={"n": 1}, pinned=True)
    table = ZipFile(BytesIO(exported(api))).read("memories.csv")
    kept = ("content", "key", "value", "tags", "metadata", "pinned", "safety", "confidence", "stated_at")

    def memories(of):
        return sorted([each[name] for name in kept] for each in of.memories())

    before = memories(api)
    report, at_home = upload(other_api, table), upload(api, table)

    assert (report["unknown_columns"], [field for _, field in problems(api, at_home)]) == ([], ["status"])
    assert len(before) == 4
    assert memories(other_api) == memories(api) == before


def test_an_archive_is_recognised_and_imported_once(api, other_api):
    api.say("I live in Porto.")
    archive = exported(api)

    preview = upload(other_api, archive, path="imports/preview/")
    first, second = upload(other_api, archive), upload(other_api, archive)

    assert (preview["format"], preview["counts"]["memories"]) == ("archive", 1)
    assert (first["status"], first["done"]) == (JobStatus.COMPLETED, preview["total"])
    assert "created" in first["counts"].keys() - second["counts"].keys()
    assert other_api.known() == api.known()


def test_an_unreadable_or_oversized_upload_is_refused(api):
    assert upload(api, "[" * 5000, status=400)["errors"][0]["field"] == "file"
    assert upload(api, TABLE, encoding="rot13", status=400)["errors"][0]["field"] == "encoding"
    upload(api, b"", status=400)
    upload(api, b"PK\x03\x04broken", status=400)
    upload(api, b"x" * (16 * 1024 * 1024 + 1), status=413)


def test_the_command_imports_the_good_rows_and_fails_on_the_others(api, tmp_path):
    path, out = tmp_path / "memories.csv", StringIO()
    path.write_text("content,date\nKeeps bees.,01/02/2024\nRows.,soon\n")

    with pytest.raises(CommandError, match="1 of 2"):
        call_command("import", api.tenant.slug, str(path), "--user=u1", "--date-order=day_first", stdout=out)

    assert [(each["row"], each["field"]) for each in json.loads(out.getvalue())["problems"]] == [(3, "stated_at")]
    assert [each["stated_at"][:10] for each in api.memories()] == ["2024-02-01"]
