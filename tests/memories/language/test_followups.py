from memories.language.followups import leans_on_context


def test_a_long_query_is_no_follow_up_however_few_its_words():
    assert leans_on_context("and -- Hangzhou?")
    assert not leans_on_context(f"and {'-' * 1000} Hangzhou?")
