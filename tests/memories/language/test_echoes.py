from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.echoes import Text, find_by_length

PIECES = st.sampled_from(["Porto", "porto", "s", "80", ".", " ", "İ", "杭州", "C++", "-"])


@settings(derandomize=True, max_examples=400)
@given(st.lists(PIECES).map("".join), st.lists(PIECES, min_size=1, max_size=2).map("".join))
def test_a_value_is_found_in_the_same_places_by_its_words_as_by_its_digest(text, value):
    assert Text(text).find(value) == list(find_by_length(text, len(value), value.lower().__eq__))
