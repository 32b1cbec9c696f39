"""The client against the live product."""

import asyncio
import hashlib
import io

import httpx
import pytest
from memplatform_client import AsyncClient, Client, InvalidRequestError, NotFoundError


class LosesEveryOtherReply(httpx.HTTPTransport):
    sent = 0

    def handle_request(self, request):
        response = super().handle_request(request)
        self.sent += 1
        if self.sent % 2:
            response.close()
            raise httpx.ReadError("lost")
        return response


def test_writes_whose_replies_are_lost_are_applied_once(live_product, memplatform, user):
    before = len(list(memplatform.imports.list()))
    with Client(live_product.url, live_product.key, transport=LosesEveryOtherReply()) as unlucky:
        unlucky.messages.add(user_id=user, messages=[{"role": "user", "content": "Hello."}])
        imported = unlucky.imports.create(io.BytesIO("content\n喜欢绿茶。".encode()), user_id=user, wait=True)
    assert len(list(memplatform.messages.list(user_id=user))) == 1
    assert len(list(memplatform.imports.list())) == before + 1
    assert imported["total"] == 1


def test_a_memory_goes_from_its_first_write_to_export_and_erasure(memplatform, user, tmp_path):
    memory = memplatform.memories.add(user_id=user, content="Is on day 8.", key="day", value=8)["memory"]
    assert memplatform.memories.correct(memory["id"], value=9)["content"] == "Is on day 9."
    assert memplatform.search(user_id=user, query="Which day?")["results"][0]["id"] == memory["id"]
    with pytest.raises(InvalidRequestError, match="top_k"):
        memplatform.search(user_id=user, query="Which day?", top_k=0)

    export = memplatform.exports.create(user_id=user, wait=True)
    memplatform.exports.download(export["id"], to=tmp_path / "export.zip")
    assert hashlib.sha256((tmp_path / "export.zip").read_bytes()).hexdigest() == export["sha256"]
    assert memplatform.erasures.create(user_id=user, wait=True)["receipt"]["verified"]
    with pytest.raises(NotFoundError):
        memplatform.memories.get(memory["id"])


def test_the_async_client_writes_and_pages(live_product, user):
    user_id, said = f"{user} &/?+#李", [f"Message {number}." for number in range(5)]

    async def write_and_list():
        async with AsyncClient(live_product.url, live_product.key, trust_env=False) as client:
            await client.messages.add(user_id=user_id, messages=[{"role": "user", "content": text} for text in said])
            return [message["content"] async for message in client.messages.list(user_id=user_id, page_size=2)]

    assert sorted(asyncio.run(write_and_list())) == said
