"""Plants markers through every feature of the running product, erases their owner, and looks everywhere."""

import io
import re
import zipfile

import pytest
import redis

from memplatform.datadir import DataDir
from tests.product import eventually
from tests.support import Api

pytestmark = pytest.mark.slow

GONE, STAYS = "Zqmarker", "Ystayer"


class LiveApi(Api):
    def __init__(self, product, slug):
        self.client = product.client(product.create_tenant(slug))

    def request(self, method, path, body=None, headers=None):
        options = {"content": body} if isinstance(body, bytes) else {"json": body}
        return self.client.request(method, path if "://" in path else f"/api/v1/{path}", headers=headers, **options)


def plant(api, word):
    user = {"user_id": f"{word}@example.org"}
    place = {**user, "session_id": f"{word}-chat"}
    call = {"id": f"{word}-call", "type": "function", "function": {"name": "find", "arguments": f'{{"q": "{word}"}}'}}
    api.say(
        {
            "role": "user",
            "name": word,
            "content": f"I live in {word}ville.",
            "external_id": word,
            "metadata": {word: 1},
        },
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": f"{word} was found."},
        *(f"我决定周{n}把{word}的第{n}份订单寄出。" for n in range(22)),
        agent_id=f"{word}-agent",
        run_id=f"{word}-run",
        **place,
    )
    slot = {"entity": f"{word} gateway", "key": f"{word}_port", **user}
    body = {"content": f"{word} is on 1111.", "value": f"{word}1", "source": "system", "tags": [word], **slot}
    memory = api.post("memories/", body, headers={"Idempotency-Key": word})["memory"]
    api.patch(f"memories/{memory['id']}/", {"content": f"{word} is on 2222.", "value": f"{word}2"})
    api.resolve(
        api.remember(f"{word} is on 3333.", value=f"{word}3", **slot)["conflict_id"], "accept_new", comment=word
    )
    note = api.remember(f"A note on {word}.", derived_from=[memory["id"]], **user)["memory"]
    api.post(f"memories/{note['id']}/feedback/", {"verdict": "wrong", "comment": word})
    api.remember(f"All {word}s need a gateway.", shared=True, derived_from=[memory["id"]])
    api.delete(f"memories/{api.remember(f'{word} was deleted.', **user)['memory']['id']}/")
    api.call("PUT", "state/", {"key": word, "value": {word: word}, **place})
    api.post("keys/", {"name": word, "scopes": ["read"], **user})
    api.search(f"Where is {word}?", filters={"metadata.x": word}, **place)
    api.context(f"What of {word}?", **place)
    api.post("memories/", {"content": word, word: word, **user}, status=400)
    api.post("imports/?wait=true", f"user_id,content,{word}\n{user['user_id']},{word} came by import.,1\n".encode())
    api.post(f"sessions/{api.get('sessions/', **place)['results'][0]['id']}/close/")
    eventually(lambda: api.memories(kind="summary", **user))
    api.call("PUT", "people/opt-out/", {"opted_out": True, **user})
    return user["user_id"]


def exported(api, **whose):
    url = api.post("exports/", {"wait": True, **whose})["download_url"]
    with zipfile.ZipFile(io.BytesIO(api.request("GET", url).content)) as archive:
        return url, {name: archive.read(name).decode() for name in archive.namelist()}


def database_dump(product):
    """Every row of every table, read as the superuser."""
    tables = "SELECT format('COPY %I TO STDOUT', tablename) FROM pg_tables WHERE schemaname = 'public'"
    statements = product.run("dbshell", "--superuser", "--", "-Atc", tables).stdout.splitlines()
    dump = product.run("dbshell", "--superuser", "--", *(part for each in statements for part in ("-c", each)))
    assert dump.returncode == 0, dump.stderr
    return dump.stdout


def outside_the_database(product):
    broker = redis.Redis(unix_socket_path=str(DataDir(product.data_dir).broker_socket))
    files = [path for path in product.data_dir.rglob("*") if path.is_file() and "postgres" not in path.parts]
    queued = [key + (broker.dump(key) or b"") for key in broker.scan_iter()]
    return b"\n".join([product.output.encode(), *queued, *(path.read_bytes() for path in files)]).decode(
        errors="replace"
    )


@pytest.fixture(scope="module")
def api(live_product):
    return LiveApi(live_product, "erasing")


def test_no_marker_and_no_user_id_survives_an_erasure_and_a_second_user_is_unchanged(live_product, api):
    gone, stays = plant(api, GONE), plant(api, STAYS)
    downloads = [exported(api, user_id=gone)[0], exported(api, tenant="erasing")[0]]
    assert GONE in database_dump(live_product)

    def holdings():
        memories = [api.memories(stays, status=status) for status in ("active", "superseded", "deleted")]
        words = [[(m["id"], m["content"], m["evidence"]) for m in listed] for listed in memories]
        return words, [api.get(path, user_id=stays) for path in ("messages/", "sessions/")]

    before = holdings()

    assert api.post("erasures/", {"user_id": gone, "wait": True})["receipt"]["verified"]

    dump = database_dump(live_product)
    assert re.findall(f".{{0,80}}{GONE}.{{0,40}}", dump + outside_the_database(live_product), re.IGNORECASE) == []
    assert [api.request("GET", url).status_code for url in downloads] == [404, 404]
    assert GONE not in str(exported(api, tenant="erasing")[1])
    assert STAYS in dump
    assert holdings() == before
