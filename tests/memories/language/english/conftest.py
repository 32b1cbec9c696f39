from datetime import UTC, datetime

import pytest

from memories.language.builtin import BuiltinExtractor
from memories.language.extraction import Batch, KnownFact, Turn

WEDNESDAY = datetime(2024, 3, 13, 12, tzinfo=UTC)


@pytest.fixture
def read():
    """Extracts from `text`. `earlier` was said in another session, so only its slots are known."""

    def read(text, *, earlier="", asked="", name="", at=WEDNESDAY):
        before = read(earlier, name=name).candidates if earlier else []
        known = tuple(KnownFact(c.entity, c.key, c.value, c.multi, c.negated) for c in before)
        turns = (Turn("assistant", asked, at), Turn("user", text, at, name))
        return BuiltinExtractor().extract(Batch(turns, first_new=1, known=known))

    return read


@pytest.fixture
def slots(read):
    """The candidates as "entity.key=value", with "!=" for a negated one."""

    def slots(text, **context):
        return [f"{c.entity}.{c.key}{'!' * c.negated}={c.value}" for c in read(text, **context).candidates]

    return slots
