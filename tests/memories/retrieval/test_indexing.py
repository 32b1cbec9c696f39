from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from memories.models import IndexState, Message, SearchEntry
from memories.providers.remote import RemoteEmbedder
from memories.retrieval.vector_space import vector_space
from memories.services.correction import correct_memory
from memories.services.indexing import embed_missing, forget_entries, refresh_messages
from memories.services.reindexing import reindex
from memories.services.removal import delete_memory
from tenants.errors import OwnerGone
from tenants.models import EndUser


def entries(store, *fields):
    with store.scope():
        return list(SearchEntry.objects.order_by("id").values_list(*fields, flat=len(fields) == 1))


def run_reindex(store):
    call_command("reindex", "--tenant", store.tenant.slug, stdout=(output := StringIO()))
    return output.getvalue()


@pytest.fixture
def while_embedding(monkeypatch):
    """Run something each time the endpoint is asked for the vectors of stored text."""

    def install(action):
        embed = RemoteEmbedder.embed_passages
        monkeypatch.setattr(RemoteEmbedder, "embed_passages", lambda *given: (action(), embed(*given))[1])

    return install


def test_with_the_model_down_text_is_kept_found_by_keywords_and_embedded_later(store, use_endpoint):
    server = use_endpoint()
    server.status = 503
    [warning] = store.say("我在成都用Django写后台，养了一只猫", "今天天气不错")
    assert "503" in warning
    store.remember("Keeps bees")
    for query in ("成都", "猫", "django"):
        assert store.find(query) == ["我在成都用Django写后台，养了一只猫"]
    assert store.find("bees") == ["Keeps bees"]
    assert "Only keywords" in store.search("bees").warnings[0]
    assert embed_missing(tenant_id=store.tenant_id) == 0

    server.status = 200
    assert "await a vector" in store.search("bees").warnings[0]
    assert embed_missing(tenant_id=store.tenant_id) == 3
    assert store.search("bees").warnings == []
    server.requests.clear()
    assert (embed_missing(tenant_id=store.tenant_id), server.requests) == (0, [])


def test_a_model_that_fails_between_searches_leaves_keywords(store, use_endpoint):
    server = use_endpoint()
    store.say("The bees swarmed.")
    assert store.search("bees").warnings == []
    server.status = 500
    outcome = store.search("bees")
    assert (len(outcome.results), "Only keywords" in outcome.warnings[0]) == (1, True)


@pytest.mark.parametrize(("model", "dimensions"), [("first", 768), ("second", 384), ("second", 3072)])
def test_vectors_of_another_model_are_not_compared_until_reindex(new_store, use_endpoint, model, dimensions):
    use_endpoint(model="first", dimensions=384)
    stores = [new_store(), new_store()]
    for store in stores:
        store.remember("Keeps bees")
        store.remember("Refunds take days", shared=True)
        store.say("Paints fences")
        assert len(store.find("bees")) == 3

    use_endpoint(model=model, dimensions=dimensions)
    assert store.find("bees") == ["Keeps bees"]
    store.remember("Mends bicycles")
    assert store.find("bicycles")[0] == "Mends bicycles"
    [warning] = store.search("bees").warnings
    assert warning.startswith("3 of 4")
    assert "memplatform reindex" in warning

    for store in stores:
        assert "made 3 vectors" in run_reindex(store)
        assert store.search("bees").warnings == []
        assert {(name, len(vector)) for name, vector in entries(store, "model", "vector")} == {(model, dimensions)}


def test_reindex_resumes_where_it_stopped(store, use_endpoint):
    use_endpoint(model="first")
    store.say(*(f"Hive {number}" for number in range(5)))
    server = use_endpoint(model="second")
    assert next(reindex(tenant_id=store.tenant_id, dimensions=vector_space().dimensions, batch=2)).checked == 2
    server.status = 503
    with pytest.raises(CommandError, match=r"503.*resume"):
        run_reindex(store)
    server.status = 200
    assert "made 3 vectors" in run_reindex(store)
    assert "made 0 vectors" in run_reindex(store)


def test_reindex_rebuilds_analyses_passages_and_lost_entries(store):
    store.say("The bees swarmed.", "Paints fences.", "Mends bicycles.")
    before = set(entries(store, "message", "start", "end", "analysis"))
    with store.scope():
        first, second, third = (SearchEntry.objects.filter(id=each) for each in entries(store, "id"))
        first.update(analysis=bytes(8))
        second.update(start=3)
        third.delete()
    run_reindex(store)
    assert set(entries(store, "message", "start", "end", "analysis")) == before


def test_reindex_names_a_tenant_that_does_not_exist(db):
    with pytest.raises(CommandError, match="no tenant 'acmee'"):
        call_command("reindex", "--tenant", "acmee")


def test_reindex_covers_every_tenant_unless_one_is_named(new_store, monkeypatch):
    tenant_ids, covered = {new_store().tenant_id, new_store().tenant_id}, []
    monkeypatch.setattr(
        "memories.management.commands.reindex.reindex", lambda *, tenant_id, dimensions: covered.append(tenant_id) or []
    )
    call_command("reindex", stdout=StringIO())
    assert tenant_ids <= set(covered)


def test_more_texts_than_the_provider_takes_at_once_each_get_their_own_vector(store, use_endpoint):
    server = use_endpoint(max_batch=4)
    texts = [f"Fact number {number}" for number in range(23)]
    assert store.say(*texts) == []
    for text, vector in entries(store, "message__content", "vector"):
        assert vector @ server.vector(text) > 0.999
    assert len(entries(store, "id")) == 23


def test_a_text_that_the_provider_refuses_costs_the_others_nothing(store, use_endpoint):
    class Picky(list):
        def append(self, request):
            server.status = 400 if "Forbidden fruit" in request["input"] else 200

    server = use_endpoint()
    server.requests = Picky()
    [warning] = store.say("Apples", "Forbidden fruit", "Pears")
    assert "refused 1 of 3" in warning
    assert entries(store, "model") == [server.model, "", server.model]


def test_indexing_twice_changes_nothing(store, use_endpoint):
    server = use_endpoint()
    store.say("The bees swarmed.")
    [(user_id, message_id, version)] = entries(store, "user", "message", "version")
    server.requests.clear()
    refresh_messages(tenant_id=store.tenant_id, owner_id=user_id, message_ids=[message_id])
    assert (entries(store, "version"), server.requests) == ([version], [])


def test_a_change_that_leaves_the_text_alone_keeps_the_vector(store, use_endpoint):
    server = use_endpoint()
    memory = store.remember("Keeps bees")
    server.requests.clear()
    correct_memory(actor=store.actor, memory_id=memory.id, fields={"importance": 0.9})
    assert (entries(store, "importance", "model"), server.requests) == ([(0.9, server.model)], [])


def test_a_deleted_memory_leaves_no_terms_and_no_vector(store):
    delete_memory(actor=store.actor, memory_id=store.remember("Keeps bees").id)
    assert entries(store, "analysis", "vector", "digest") == [(b"", None, None)]


def test_a_vector_that_arrives_after_the_deletion_is_dropped(store, use_endpoint, while_embedding):
    use_endpoint()
    while_embedding(lambda: delete_memory(actor=store.actor, memory_id=entries(store, "memory")[0]))
    store.remember("Keeps bees")
    assert entries(store, "analysis", "vector") == [(b"", None)]


def test_nothing_is_stored_for_a_person_erased_while_the_model_ran(store, use_endpoint, while_embedding):
    def erase():
        with store.scope():
            EndUser.objects.update(external_id=None, erased_at=timezone.now())

    use_endpoint()
    while_embedding(erase)
    with pytest.raises(OwnerGone):
        store.say("The bees swarmed.")
    assert entries(store, "id") == []


def test_messages_deleted_outright_leave_the_cached_index(store, use_endpoint):
    use_endpoint().status = 503
    store.say("The bees swarmed.", "Paints fences.")
    assert store.find("bees") == ["The bees swarmed."]
    with store.scope():
        before = IndexState.objects.get()
        Message.objects.filter(position=0).delete()
        forget_entries(owner_id=before.user_id)
        assert IndexState.objects.get().epoch != before.epoch
    assert (store.find("bees"), store.find("fences")) == ([], ["Paints fences."])


def test_no_transaction_is_open_while_the_model_runs(store, use_endpoint, monkeypatch):
    use_endpoint()
    embed, open_transactions = RemoteEmbedder._embed, []
    monkeypatch.setattr(
        RemoteEmbedder, "_embed", lambda *given: open_transactions.append(connection.in_atomic_block) or embed(*given)
    )
    store.remember("Keeps bees")
    store.say("The bees swarmed.")
    assert store.search("bees").warnings == []
    assert set(open_transactions) == {False}
