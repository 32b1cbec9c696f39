"""What each release wrote: a backup, an export archive, its OpenAPI schema, and what its API said of that data.

`python -m tests.released.samples` adds the folder of the version in pyproject.toml. Never change a released one.
"""

import json
from importlib.metadata import version
from pathlib import Path

from tests.product import temporary_product

FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent for path in FOLDER.glob("*/openapi.json"))
ENVIRONMENT = {"MEMPLATFORM_FINGERPRINT_KEY": "only-for-the-released-samples"}
USER = {"user_id": "ada"}
PLACE = {**USER, "session_id": "spring"}
ITEM = {"labels": ["memories", "ada"], "key": "seat"}
SAID = ["I live in Porto.", "I work at Fabrikam.", "I moved to Lisbon.", "我对花生过敏。", "The ferry was late.\t\\N"]
STATUSES = ("active", "superseded", "pending")
MEMORY_FIELDS = ("content", "kind", "key", "value", "source", "stated_at", "valid_from", "valid_to", "tags", "disputed")


def call(client, method, path, body=None, **query):
    reply = client.request(method, f"/api/v1/{path}", json=body, params=query).raise_for_status()
    return reply.json() if reply.content else None


def observe(client):
    """What must read the same in any later release, and after an import. So it holds no id."""

    def listed(path, **query):
        return call(client, "GET", path, **query)["results"]

    def memory(found):
        revisions = call(client, "GET", f"memories/{found['id']}/history/")["revisions"]
        quotes = [each["quote"] for each in found["evidence"]]
        return {name: found[name] for name in MEMORY_FIELDS} | {"quotes": quotes, "revisions": len(revisions)}

    def memories(status):
        stated = [found for found in listed("memories/", **USER, status=status) if found["kind"] != "summary"]
        return sorted(map(memory, stated), key=lambda found: found["content"])

    asked = {**USER, "query": "Which city is home?", "top_k": 1, "include": ["memories"]}
    return {
        **{status: memories(status) for status in STATUSES},
        "messages": [[each["content"], each["created_at"]] for each in listed("messages/", **USER)],
        "state": {each["key"]: each["value"] for each in listed("state/", **PLACE)},
        "review": [each["type"] for each in listed("conflicts/", **USER)],
        "item": call(client, "POST", "store/get/", ITEM)["item"]["value"],
        "found": [each["content"] for each in call(client, "POST", "search/", asked)["results"]],
    }


def fill(client):
    # Nothing may fade or fall due, however many years later the samples are opened.
    call(client, "POST", "namespaces/", {"name": "default", "half_life_days": None, "reconfirm_after_days": None})
    said = [
        {"role": "user", "content": text, "created_at": f"2026-03-0{n}T10:00:00Z"} for n, text in enumerate(SAID, 1)
    ]
    call(client, "POST", "messages/", {**PLACE, "messages": said, "wait": True})
    [job] = [each for each in call(client, "GET", "memories/", **USER)["results"] if "Fabrikam" in each["content"]]
    call(client, "DELETE", f"memories/{job['id']}/")
    day = {**USER, "key": "course_day", "tags": ["study"]}
    known = call(client, "POST", "memories/", {**day, "content": "Is on day 7.", "value": 7, "source": "system"})
    call(client, "PATCH", f"memories/{known['memory']['id']}/", {"value": 8})
    call(client, "POST", "memories/", {**day, "content": "Is on day 20.", "value": 20})
    call(client, "POST", "memories/", {"shared": True, "content": "Returns are taken for 30 days."})
    call(client, "PUT", "state/", {**PLACE, "key": "cart", "value": {"tea": 2}})
    call(client, "POST", "store/write/", {"writes": [{**ITEM, "value": {"prefers": "window", "trips": 4}}]})
    call(client, "POST", "memories/", {"user_id": "bo", "content": "Keeps bees."})
    call(client, "POST", "erasures/", {"user_id": "bo", "wait": True})
    call(client, "PUT", "people/opt-out/", {"user_id": "bo", "opted_out": True})


def main():
    folder = FOLDER / version("memplatform")
    folder.mkdir()
    with temporary_product(env=ENVIRONMENT) as product:
        product.start()
        client = product.client()
        fill(client)
        facts = {"key": product.key, "observed": observe(client)}
        export = call(client, "POST", "exports/", {**USER, "wait": True})
        (folder / "export.zip").write_bytes(client.get(export["download_url"]).raise_for_status().content)
        product.run("backup", folder / "backup.zip").check_returncode()
        (folder / "backup.zip").chmod(0o644)
        schema = client.get("/api/v1/schema/", params={"format": "json"}).raise_for_status().json()
    for name, content in (("facts", facts), ("openapi", schema)):
        (folder / f"{name}.json").write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    main()
