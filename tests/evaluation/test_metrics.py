import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation import metrics
from evaluation.comparison import compare
from evaluation.conversations import Fact
from evaluation.metrics import Stored, ranking_scores

IDS = st.sampled_from("abcdefgh")


def test_figures_are_means_over_the_checks_that_they_apply_to():
    assert metrics.summarise([{"hit@5": 1, "freshness": 0}, {"hit@5": 0}, {"leaks": 1}]) == {
        "hit@5": 0.5,
        "freshness": 0,
        "leaks": 1,
    }


def test_a_ranking_is_scored_by_where_its_evidence_stands():
    scores = ranking_scores(["x", "a", None, "a", "z", "b"], {"a", "b"})
    expected = {"hit@1": 0, "hit@5": 1, "hit@10": 1, "recall@5": 0.5, "recall@10": 1, "mrr@10": 0.5}
    assert scores == pytest.approx(expected | {"ndcg@5": 0.3869, "ndcg@10": 0.6053}, abs=1e-4)
    assert set(ranking_scores(["x"], {"a"}).values()) == {0}


@settings(max_examples=50)
@given(st.lists(IDS | st.none()), st.sets(IDS, min_size=1), st.integers(1, 12))
def test_scores_are_bounded_and_recall_grows_with_k(ranking, evidence, k):
    assert all(0 <= score <= 1 for score in ranking_scores(ranking, evidence).values())
    recall, more = (metrics.recall_at(each, ranking, evidence) for each in (k, k + 1))
    assert recall <= more <= metrics.hit_at(k + 1, ranking, evidence)


@pytest.mark.parametrize(
    ("text", "phrase", "held"),
    [
        ("port 8080", "80", False),
        ("端口是80。", "80", True),
        ("ＬＥＥＤＳ!", "Leeds", True),
        ("我住苏州了", "苏州", True),
    ],
)
def test_a_phrase_is_matched_as_whole_words(text, phrase, held):
    assert metrics.mentions(text, phrase) == held


def test_freshness_needs_the_current_value_and_no_stale_one():
    assert metrics.freshness(["Lives in Bath."], found=True, stale=["Leeds"]) == 1
    assert metrics.freshness(["Lives in Bath.", "I live in Leeds"], found=True, stale=["Leeds"]) == 0
    assert metrics.freshness([], found=False, stale=["Leeds"]) == 0


def test_wrong_missing_and_repeated_memories_each_count():
    tea, jam = Fact("tea", frozenset({"m1"})), Fact("jam")
    said = frozenset({"m1"})
    memories = [
        Stored("Likes tea.", evidence=said),
        Stored("Enjoys tea.", evidence=said),
        Stored("Dislikes tea.", evidence=said, negated=True),
        Stored("Sells tea.", evidence=frozenset({"m2"})),
    ]
    scores = [*metrics.memory_scores(memories, [tea, jam]), *(metrics.fact_scores(f, memories) for f in (tea, jam))]
    assert metrics.summarise(scores) == {"extraction_precision": 0.5, "extraction_recall": 0.5, "duplicates": 0.25}


@pytest.mark.parametrize(
    ("planted", "raised", "failed"),
    [(True, True, []), (True, False, ["consistency"]), (False, True, ["false_alarms"]), (False, False, [])],
)
def test_a_missed_flag_and_a_needless_one_both_fail(planted, raised, failed):
    assert metrics.failures(metrics.flag_scores("consistency", planted=planted, raised=raised)) == failed


def test_a_threshold_is_missed_on_either_side_and_by_an_unmeasured_metric():
    figures = {"hit@5": 0.8, "leaks": 0.1}
    assert metrics.missed_thresholds(figures, least={"hit@5": 0.8}, most={"leaks": 0.1}) == []
    assert len(metrics.missed_thresholds(figures, least={"hit@5": 0.9, "freshness": 0}, most={"leaks": 0})) == 3


def scored(metric, values):
    return [(str(key), {metric: value}) for key, value in enumerate(values)]


@pytest.mark.parametrize(("metric", "verdict"), [("recall@10", "better"), ("context_tokens", "worse")])
def test_pairing_shows_a_small_steady_change_among_very_different_checks(metric, verdict):
    before = [number / 20 for number in range(20)]
    [found] = compare(baseline=scored(metric, before), run=scored(metric, [each + 0.01 for each in before])[::-1])
    assert (found.pairs, found.low, found.high, found.verdict) == (20, 0.01, 0.01, verdict)


def test_noise_and_too_few_pairs_give_no_verdict():
    [noise] = compare(baseline=scored("hit@5", [0, 1] * 10), run=scored("hit@5", [1, 0] * 9 + [1, 1]))
    assert (noise.low < 0 < noise.difference < noise.high, noise.verdict) == (True, "unclear")
    [few] = compare(baseline=scored("hit@5", [0, 0]), run=scored("hit@5", [1] * 9))
    assert (few.pairs, few.low, few.verdict) == (2, None, "unclear")


def test_a_label_that_ends_like_a_sentence_is_still_found():
    assert metrics.mentions("Leeds is home", "Leeds.")
    assert metrics.mentions("住在杭州的", "杭州。")
    assert not metrics.mentions("Leeds is home.", ".")


def test_runs_that_agree_on_every_check_are_the_same_and_changes_that_cancel_are_not():
    before = [("a", {"hit@5": 1.0}), ("b", {"hit@5": 0.0})]
    swapped = [("a", {"hit@5": 0.0}), ("b", {"hit@5": 1.0})]
    assert [compare(baseline=before, run=run)[0].verdict for run in (before, swapped)] == ["same", "unclear"]


def test_one_fault_among_very_many_checks_still_misses_a_gate_of_none():
    figures = metrics.summarise([{"leaks": 0.0, "hit@5": 1.0}] * 50_000 + [{"leaks": 1.0, "hit@5": 0.0}])
    assert len(metrics.missed_thresholds(figures, least={"hit@5": 1}, most={"leaks": 0})) == 2
