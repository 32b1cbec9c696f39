"""A value said again in other words is the same memory, also once it is deleted."""

from datetime import UTC, datetime
from unittest.mock import patch

import pytest

from memories.services.remembering import Statement, remember
from memories.services.removal import delete_memory
from tenants.scope import tenant_scope


@pytest.fixture
def state(actor):
    def write(value, day, **fields):
        said = datetime(2024, 3, day, tzinfo=UTC)
        statement = Statement(
            content=f"Phone: {value}.", user_id="u1", key="phone_model", value=value, stated_at=said, **fields
        )
        return remember(actor=actor, statement=statement)

    with tenant_scope(actor.tenant_id):
        yield write


def test_a_rewording_corroborates_and_another_model_supersedes(state):
    first, again = state("Google Pixel 8", 1), state("Pixel 8 phone", 2)
    assert (again.outcome, again.memory.id) == ("corroborated", first.memory.id)
    assert state("Pixel 8 Pro", 3).outcome == "replaced"


def test_a_denial_in_other_words_ends_the_value(state):
    state("Pixel 8", 1)
    assert state("Google Pixel 8", 2, negated=True).outcome == "replaced"


def test_no_wording_of_a_deleted_memory_comes_back_by_replay(state, actor):
    first = state("Google Pixel 8", 1)
    state("Pixel 8 phone", 2)
    delete_memory(actor=actor, memory_id=first.memory.id)
    assert [state("Google Pixel 8", 1).outcome, state("Pixel 8 phone", 2).outcome] == ["rejected", "rejected"]


def test_a_fingerprint_of_the_exact_wording_still_stops_its_replay(state, actor):
    with patch("memories.services.slots.gist", lambda value, key: value):
        delete_memory(actor=actor, memory_id=state("Google Pixel 8", 1).memory.id)
    assert state("Google Pixel 8", 1).outcome == "rejected"
