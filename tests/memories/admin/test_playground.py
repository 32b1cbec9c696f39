import pytest
from django.apps import apps
from django.db import connection

from memories.language.builtin import BuiltinExtractor
from memories.models import MemoryRecord, OwedJob, Trace
from memories.services.upkeep.reinforcement import count_uses
from tenants.models.base import TenantRow
from tenants.scope import tenant_scope
from tests.operators import new_operator, page_url, signed_in

URL = "/admin/playground/"


class Watchful(BuiltinExtractor):
    name = "watchful"

    def extract(self, batch):
        assert not connection.in_atomic_block
        return super().extract(batch)


@pytest.fixture
def client(api):
    return signed_in(new_operator(api.tenant, "viewer"))


def everything(tenant):
    with tenant_scope(tenant.id):
        rows = {m: list(m.objects.order_by("id").values()) for m in apps.get_models() if issubclass(m, TenantRow)}
    return repr(rows), OwedJob.objects.filter(tenant=tenant).count()


def outcomes(reply):
    return [(step["outcome"], [known.content for known in step["known"]]) for step in reply.context["steps"]]


def test_a_message_is_decided_as_the_real_write_would_be_and_leaves_nothing(api, client):
    api.say("I live in Lisbon. I am allergic to peanuts. I like tea.")
    [home], [allergy], [tea] = ([c for c in api.known() if word in c] for word in ("Lisbon", "peanuts", "tea"))
    text = "I moved to Porto. I am not allergic to peanuts. I like tea. I have a dog."
    before = everything(api.tenant)
    reply = client.post(URL, {"text": text, "person": "u1"})
    assert outcomes(reply) == [("replaced", [home]), ("pending", [allergy]), ("corroborated", [tea]), ("created", [])]
    assert reply.context["steps"][0]["quotes"][0].startswith("I moved to Porto")
    forgetting = client.post(URL, {"text": "Forget where I live.", "person": "u1"})
    assert outcomes(forgetting) == [("forgotten", [home])]
    assert outcomes(client.post(URL, {"text": "我住在杭州。"})) == [("created", [])]
    assert everything(api.tenant) == before
    assert "Lisbon" in str(api.search("Where do I live?"))
    assert [d["outcome"] for d in api.say(text)["decisions"]] == [outcome for outcome, _ in outcomes(reply)]


def test_what_is_skipped_or_redacted_is_shown_escaped_and_no_transaction_spans_the_extractor(client, settings):
    settings.MEMPLATFORM_EXTRACTOR = f"{__name__}.Watchful"
    reply = client.post(URL, {"text": "If I lived in Rome I would cycle. My password is hunter2!x9. <img src=x>"})
    result = reply.text.partition('id="dry-run"')[2]
    assert all(words in result for words in ("watchful", "It is only supposed.", "[redacted]", "&lt;img src=x"))
    assert "hunter2" not in result
    assert "<img src=x" not in reply.text


def test_a_question_opens_its_trace_and_is_no_use_of_a_memory(api, client, actor):
    api.say("I live in Lisbon.", "I am allergic to peanuts.")
    reply = client.post(URL, {"text": "What am I allergic to?", "person": "u1", "ask": ""}, follow=True)
    trace = reply.context["trace"]
    assert reply.redirect_chain == [(page_url(Trace, "change", trace.id), 302)]
    best = reply.context["ranked"][0]
    assert "peanuts" in best["text"]
    assert {"keywords", "meaning"} <= {signal["name"] for signal in best["signals"]}
    assert trace.prompt == api.context("What am I allergic to?", user_id="u1")["text"]
    with tenant_scope(api.tenant.id):
        Trace.objects.exclude(id=trace.id).delete()
    count_uses(actor)
    with tenant_scope(api.tenant.id):
        assert set(MemoryRecord.objects.values_list("access_count", flat=True)) == {0}
    assert "No agent searched" in client.get("/admin/").text


def test_a_question_for_no_person_searches_shared_knowledge_alone(api, client):
    api.remember("Refunds take five days.", shared=True)
    api.remember("Wants refunds by cheque.")
    reply = client.post(URL, {"text": "How long do refunds take?", "ask": ""}, follow=True)
    assert [row["text"] for row in reply.context["ranked"]] == ["Refunds take five days."]


def test_bad_input_is_named_and_what_is_hidden_is_missing(api, other_api):
    api.say("I live in Lisbon.", namespace="open")
    api.say("I live in Oslo.", namespace="closed", session_id="s2")
    api.say("I live in Oslo.", namespace="closed", user_id="hidden")
    other_api.say("I live in Oslo.", user_id="foreign")
    client = signed_in(new_operator(api.tenant, "operator", ["open"]))
    bad = [("person", "hidden"), ("person", "foreign"), ("namespace", "closed"), ("session", "s2"), ("text", "\0")]
    for field, value in bad:
        reply = client.post(URL, {"text": "Hello", "person": "u1", field: value})
        assert list(reply.context["form"].errors) == [field]
    tiny = {"text": "Hello", "person": "u1", "session": "s1", "max_tokens": 1, "ask": ""}
    assert "Allow at least" in client.post(URL, tiny).text
    for button in ("say", "ask"):
        text = client.post(URL, {"text": "I live in Rome.", "person": "u1", button: ""}, follow=True).text
        assert "Lisbon" in text
        assert "Oslo" not in text
    assert signed_in(new_operator(api.tenant, "operator", [])).get(URL).status_code == 403
