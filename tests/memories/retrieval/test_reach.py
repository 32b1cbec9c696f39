"""Whose rows a search may see."""

import pytest

from tenants.errors import Forbidden, Invalid, NotFound
from tenants.rights import Scope

pytestmark = pytest.mark.usefixtures("each_arm")


def test_another_tenant_or_user_sees_nothing_of_it(new_store):
    ours, theirs = new_store(), new_store()
    for store, whose in [(ours, "our"), (theirs, "their")]:
        store.remember(f"{whose} quokka fact")
        store.remember(f"{whose} shared quokka", shared=True)
        store.say(f"{whose} quokka message")
    ours.say("bob's quokka", user_id="bob")
    assert sorted(ours.find("quokka")) == ["our quokka fact", "our quokka message", "our shared quokka"]
    assert sorted(theirs.find("quokka")) == ["their quokka fact", "their quokka message", "their shared quokka"]


def test_an_unknown_user_and_a_shared_search_find_shared_knowledge_alone(store):
    store.remember("Wants a refund")
    store.remember("A refund takes five days", shared=True)
    assert store.find("refund", shared=True) == store.find("refund", user_id="nobody") == ["A refund takes five days"]


@pytest.mark.parametrize("owner", [{"user_id": None}, {"user_id": ""}, {"user_id": "ada", "shared": True}])
def test_a_search_names_exactly_one_owner(store, owner):
    with pytest.raises(Invalid):
        store.search("refund", **owner)


def test_namespaces_and_grants_narrow_memories_messages_and_shared_knowledge(store):
    granted = {"namespace_ids": frozenset([store.remember("Ordered tea", namespace="orders").namespace_id])}
    store.remember("Tea upsets her stomach", namespace="health")
    store.remember("Tea has caffeine", namespace="health", shared=True)
    store.say("No tea, says the doctor.", namespace="health")
    assert len(store.find("tea")) == 4
    assert store.find("tea", namespaces=["orders"]) == store.find("tea", limits=granted) == ["Ordered tea"]
    assert store.find("tea", namespaces=["unused"]) == []
    with pytest.raises(NotFound):
        store.search("tea", namespaces=["health"], limits=granted)


def test_a_key_needs_the_read_scope_and_may_name_only_its_own_user(store):
    bound = {"bound_user_id": store.remember("Keeps bees").user_id}
    store.remember("Fears bees", user_id="bob")
    assert store.find("bees", limits=bound) == ["Keeps bees"]
    with pytest.raises(Forbidden):
        store.search("bees", user_id="bob", limits=bound)
    with pytest.raises(Forbidden):
        store.search("bees", limits={"scopes": frozenset([Scope.WRITE])})


def test_a_session_scoped_memory_is_seen_only_in_its_session(store):
    store.remember("The draft is due at noon", scope="session", session_id="s1")
    store.remember("Writes each draft by hand", session_id="s2")
    assert len(store.find("draft", session_id="s1")) == 2
    for elsewhere in (None, "s2", "new"):
        assert store.find("draft", session_id=elsewhere) == ["Writes each draft by hand"]
