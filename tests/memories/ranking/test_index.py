from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.ranking import Candidates, Entry, Index, analyse, rank

NOW = datetime(2026, 3, 1, tzinfo=UTC)
TEXTS = ["I keep bees", "Do bees sting?", "bees and goats", "goats eat hay", "我养蜜蜂", "", "honey from the bees"]
VECTORS = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8)))[0]
QUERY_VECTOR = np.linspace(0.1, 0.55, 8) @ VECTORS


def entry(number, text=0, *, memory=False, embedded=True):
    return Entry(
        id=number,
        is_memory=memory,
        analysis=analyse(TEXTS[text], speaker=("Ada", "Bo")[number % 2]),
        time=NOW - timedelta(days=40 - number),
        vector=VECTORS[text] if embedded else None,
        message=number - memory,
        session=number // 6,
        position=number,
        labels=(number % 3,),
    )


def scores(*candidates, query="Does Ada keep bees?", vector=QUERY_VECTOR):
    return {hit.id: hit.score for hit in rank(candidates, query=query, vector=vector, now=NOW, limit=50)}


ids = st.integers(0, 24)
entries = st.lists(st.builds(entry, ids, st.integers(0, 6), memory=st.booleans(), embedded=st.booleans()), max_size=12)
quick = settings(derandomize=True, deadline=None, max_examples=60)


@quick
@given(st.lists(st.tuples(entries, st.lists(ids, max_size=5)), max_size=8))
def test_deltas_rank_like_an_index_built_afresh(deltas):
    index, current = Index(), {}
    for upsert, remove in deltas:
        index = index.updated(upsert=upsert, remove=remove)
        current = {key: kept for key, kept in current.items() if key not in remove} | {new.id: new for new in upsert}
    assert len(index) == len(current)
    assert scores(Candidates(index)) == pytest.approx(scores(Candidates(Index(current.values()))), abs=1e-4)


@quick
@given(entries)
def test_ineligible_rows_leave_no_trace_in_the_scores(rows):
    rows = list({row.id: row for row in rows}.values())
    index, without = Index(rows), Index(row for row in rows if row.labels != (0,))
    assert scores(Candidates(index, index.labels(0) != 0)) == pytest.approx(scores(Candidates(without)), abs=1e-4)


@quick
@given(entries, st.text(st.characters()), st.booleans())
def test_scores_fall_from_one_to_zero_for_any_query(rows, text, embedded):
    found = list(
        scores(Candidates(Index(rows)), query=f"bees {text}", vector=QUERY_VECTOR if embedded else None).values()
    )
    assert found == sorted(found, reverse=True)
    assert all(0 <= score <= 1 for score in found)


def test_a_snapshot_does_not_change_under_its_reader():
    index = Index([entry(1), entry(2, 2)])
    before = scores(Candidates(index))
    index.updated(upsert=[entry(2, 3), entry(3)], remove=[1])
    assert scores(Candidates(index)) == before


def test_no_mask_brings_back_a_removed_entry():
    index = Index(entry(number) for number in range(10)).updated(remove=[4])
    assert set(scores(Candidates(index, index.mask([3, 4])))) == {3}


def test_rewriting_the_same_entries_does_not_grow_the_index():
    index = Index(entry(number) for number in range(20))
    size = index.nbytes
    for number in range(200):
        index = index.updated(upsert=[entry(number % 20)])
    assert index.nbytes < 1.5 * size


def test_an_analysis_holds_no_words():
    assert b"bees" not in analyse("I keep bees", speaker="bees")


def test_vectors_of_another_size_are_refused():
    index, other = Index([entry(1)]), entry(2)
    other.vector = np.ones(4) / 2
    with pytest.raises(ValueError, match="8 dimensions, not 4"):
        index.updated(upsert=[other])
    with pytest.raises(ValueError, match="8 dimensions, not 4"):
        scores(Candidates(index), vector=other.vector)


def test_a_mask_of_another_snapshot_is_refused():
    index = Index([entry(1)])
    with pytest.raises(ValueError, match="snapshot"):
        scores(Candidates(index.updated(upsert=[entry(2)]), index.mask([1])))
