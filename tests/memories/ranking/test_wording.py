import pytest

from memories.ranking import text_to_read


@pytest.mark.parametrize(
    ("query", "speaker", "text", "read"),
    [
        ("Is Ada's car red?", "Ada", "I’m sure my car suits me.", "Ada: Ada is sure Ada's car suits Ada."),
        ("What has ada got?", "Ada", "I have an iPhone. I admit it.", "Ada: Ada has an iPhone. Ada admit it."),
        ("周岚住在哪里？", "周岚", "我住苏州，我们很喜欢。", "周岚: 周岚住苏州，我们很喜欢。"),
        ("Where do I live?", "Ada", "I live in Graz.", "Ada: I live in Graz."),
        ("Who lives in Canada?", "Ada", "I live in Graz.", "Ada: I live in Graz."),
        ("Where does Ada live?", None, "I live in Graz.", "I live in Graz."),
    ],
)
def test_a_result_calls_its_speaker_what_the_query_does(query, speaker, text, read):
    assert text_to_read(text, speaker=speaker, query=query) == read


def test_the_question_before_keeps_its_own_first_person():
    read = text_to_read("I did.", speaker="Ada", before="Odd. Who took my pen?", query="Did Ada take a pen?")
    assert read == "Who took my pen? Ada: Ada did."
