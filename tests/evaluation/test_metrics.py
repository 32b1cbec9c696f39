from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.metrics import Answer, hit_at, recall_at, summarise

IDS = st.sampled_from("abcdefgh")


def test_figures_are_means_over_questions():
    answers = [
        Answer(["x", "a", None, "y", "z", "b"], {"a", "b"}),
        Answer(["x", "x", "x", "x", "x", "c"], {"c"}),
        Answer([], {"d"}),
        Answer(["e"], {"e"}),
    ]
    assert summarise(answers) == {"hit@5": 0.5, "recall@5": 0.375, "recall@10": 0.75}


def test_a_message_that_is_served_twice_counts_once_and_takes_two_places():
    assert recall_at(2, Answer(["a", "a", "b"], {"a", "b"})) == 0.5


@settings(derandomize=True, max_examples=50)
@given(st.lists(IDS | st.none()), st.sets(IDS, min_size=1), st.integers(0, 12))
def test_recall_grows_with_k_and_never_exceeds_hit(ranking, evidence, k):
    answer = Answer(ranking, evidence)
    assert 0 <= recall_at(k, answer) <= recall_at(k + 1, answer) <= hit_at(k + 1, answer)
