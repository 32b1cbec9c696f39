import pytest

from memories.models import IndexState
from memories.retrieval import index_cache as module
from memories.retrieval.index_cache import OVERHEAD_BYTES, IndexCache
from memories.retrieval.warming import warm_up_recall
from memories.services.removal import delete_memory
from tenants.models import Tenant
from tenants.services.namespaces import set_policy
from tests.product import eventually


@pytest.fixture
def loads(monkeypatch):
    """How many rows each read of the entries table brought."""
    counts, load = [], module.load_changes

    def counting(**arguments):
        changes = load(**arguments)
        counts.append(len(changes.entries) + len(changes.removed))
        return changes

    monkeypatch.setattr(module, "load_changes", counting)
    return counts


def fill(cache, store):
    with store.scope():
        return [len(cache.current(state, space=("", 0), half_lives={})) for state in IndexState.objects.all()]


def test_an_index_is_loaded_once_and_then_follows_by_delta(store, loads):
    store.say("One.", "Two.", "Three.")
    store.search("bees")
    store.search("bees")
    memory = store.remember("Keeps bees")
    store.search("bees")
    delete_memory(actor=store.actor, memory_id=memory.id)
    store.search("bees")
    assert loads == [3, 1, 1]


def test_a_new_process_loads_the_indexes_of_those_who_just_searched(store, loads, monkeypatch):
    store.say("One.", "Two.")
    store.say("Not searched.", user_id="bo")
    store.search("bees")
    monkeypatch.setattr(Tenant, "in_service", lambda: Tenant.objects.filter(id=store.tenant_id))
    module.index_cache.cache_clear()
    loads.clear()

    warm_up_recall()
    loaded_ahead = list(loads)
    store.search("bees")

    assert loaded_ahead == loads == [2]


def test_a_new_half_life_reaches_an_index_that_is_cached(store, loads):
    store.remember("Keeps bees")
    store.search("bees")
    set_policy(actor=store.actor, name="default", half_life_days=7)
    store.search("bees")
    assert loads == [1, 1]


@pytest.mark.parametrize("room", [0.5, 2.5])
def test_the_cache_keeps_to_its_size_and_still_serves_everyone(store, room):
    for user_id in "abcde":
        store.say("The bees swarmed.", user_id=user_id)
    cache = IndexCache(max_bytes=int(room * OVERHEAD_BYTES))
    assert fill(cache, store) == [1] * 5
    assert int(room) * OVERHEAD_BYTES <= cache.nbytes <= room * OVERHEAD_BYTES


def test_an_idle_owner_is_dropped_with_no_further_search(store):
    store.say("The bees swarmed.")
    cache = IndexCache(max_bytes=2**20, idle_seconds=0.05)
    assert fill(cache, store) == [1]
    eventually(lambda: cache._timer is None, seconds=30)
    assert cache.nbytes == 0
