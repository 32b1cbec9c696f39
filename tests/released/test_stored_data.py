"""What a release stored opens whole in this one."""

import json

import pytest

from tests.product import temporary_product
from tests.released.samples import ENVIRONMENT, PLACE, RELEASES, call, observe

pytestmark = pytest.mark.slow


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_released_backup_and_archive_read_as_they_did(release):
    facts = json.loads((release / "facts.json").read_text())
    with temporary_product(env=ENVIRONMENT) as product:
        restored = product.run("restore", release / "backup.zip", "--without-ledger")
        assert restored.returncode == 0, restored.stderr
        product.start()

        with product.client(facts["key"]) as client:
            assert observe(client) == facts["observed"]
            assert call(client, "POST", "memories/", {"user_id": "bo", "content": "Keeps bees."})["stored"] is False
            again = {"role": "user", "content": "I work at Fabrikam.", "created_at": "2026-03-02T10:00:00Z"}
            job = call(client, "POST", "messages/", {**PLACE, "session_id": "new", "messages": [again], "wait": True})
            assert [decision["outcome"] for decision in job["decisions"]] == ["rejected"]

        with product.client(product.create_tenant("new")) as client:
            archive = {"file": ("export.zip", (release / "export.zip").read_bytes())}
            imported = client.post("/api/v1/imports/", files=archive, data={"wait": "true"}).raise_for_status()
            assert imported.json()["status"] == "completed"
            assert observe(client) == facts["observed"]
