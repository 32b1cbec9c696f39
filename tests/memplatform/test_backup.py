from zipfile import ZipFile

import pytest

from tests.product import Product, temporary_product

pytestmark = pytest.mark.slow

HOMES = {("first", "gone"): "Zanzibar", ("first", "stays"): "Porto", ("second", "gone"): "Faro"}


def homes_found(clients):
    def found(tenant, user_id):
        reply = clients[tenant].post("/api/v1/search/", json={"user_id": user_id, "query": "Where do I live?"})
        return {result["type"] for result in reply.json()["results"] if HOMES[tenant, user_id] in result["content"]}

    return {HOMES[place]: found(*place) for place in HOMES}


def refusal(product, *arguments):
    ran = product.run("restore", *arguments)
    assert (ran.returncode, "Traceback" in ran.stderr) == (1, False), ran.stderr
    return ran.stderr


def without_a_table(backup):
    with ZipFile(backup) as whole, ZipFile(damaged := backup.with_name("damaged.zip"), "w") as rest:
        for name in whole.namelist()[1:]:
            rest.writestr(name, whole.read(name))
    return damaged


def test_a_restore_brings_back_every_tenant_but_nobody_who_was_erased_since(tmp_path):
    backup = tmp_path / "backup.zip"
    with temporary_product() as product:
        product.start()
        clients = {"first": product.client(), "second": product.client(product.create_tenant("second"))}
        for (tenant, user_id), home in HOMES.items():
            said = [{"role": "user", "content": text} for text in (f"I live in {home}.", f"Is {home} big?\t\\N\n你好")]
            sent = clients[tenant].post("/api/v1/messages/", json={"user_id": user_id, "messages": said, "wait": True})
            assert sent.status_code == 200
        before = homes_found(clients)
        assert all("memory" in types for types in before.values())

        assert (ran := product.run("backup", backup)).returncode == 0, ran.stderr
        assert backup.stat().st_mode & 0o777 == 0o600
        assert clients["first"].post("/api/v1/erasures/", json={"user_id": "gone", "wait": True}).status_code == 200
        clients["first"].post("/api/v1/memories/", json={"user_id": "later", "content": "Likes tea."})

        assert "--replace" in refusal(product, backup)
        other_key = Product(product.data_dir, env={"MEMPLATFORM_FINGERPRINT_KEY": "another"})
        assert "another fingerprint key" in refusal(other_key, backup, "--replace")
        no_ledger = Product(product.data_dir, env={"MEMPLATFORM_ERASURE_LEDGER": str(tmp_path / "none")})
        assert "--without-ledger" in refusal(no_ledger, backup, "--replace")
        (tmp_path / "none").touch()  # as the next backup would leave a lost one
        assert "lacks 1 of the erasures" in refusal(no_ledger, backup, "--replace")
        assert "not those of its migrations" in refusal(product, without_a_table(backup), "--replace")
        assert "another fingerprint key" in other_key.run("backup", tmp_path / "other.zip").stderr
        restored = product.run("restore", backup, "--replace")

        assert "applied again: 1" in restored.stdout, restored.stderr
        assert homes_found(clients) == before | {"Zanzibar": set()}
        assert clients["first"].get("/api/v1/memories/?user_id=later").json()["results"] == []
        [erasure] = clients["first"].get("/api/v1/erasures/?user_id=gone").json()["results"]
        assert erasure["receipt"]["verified"]
        assert erasure["receipt"]["counts"]["messages"] == 2
        messages = clients["second"].get("/api/v1/messages/?user_id=gone").json()["results"]
        assert messages[1]["content"] == "Is Faro big?\t\\N\n你好"
        assert "another fingerprint key" in other_key.run("person", "second", "--user", "gone").stderr
        # The ordinary role is bound again.
        assert "no tenant is set" in product.run("dbshell", "--", "-c", "TABLE memories_message").stderr
