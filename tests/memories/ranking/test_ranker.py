from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from memories.embedding import get_embedder
from memories.ranking import (
    Candidates,
    Entry,
    Index,
    SimilarityScale,
    analyse,
    measure_similarity_scale,
    passage_to_embed,
    query_to_embed,
    rank,
)

NOW = datetime(2026, 3, 12, 17, tzinfo=UTC)
FACTS = ["I play the oboe.", "My cat is called Biscuit.", "I work as a translator.", "我对花生过敏。", "我住在苏州。"]


def said(text, **fields):
    return {"text": text, "is_memory": False, "session": 1, **fields}


def memory(text, **fields):
    return {"text": text, "is_memory": True, "message": None, **fields}


@pytest.fixture(scope="module")
def embedder():
    return get_embedder()


@pytest.fixture(scope="module")
def search(embedder):
    def entry(number, text, speaker=None, **fields):
        vector = embedder.embed_passages([passage_to_embed(text, speaker=speaker)])[0]
        usual = {"time": NOW - timedelta(minutes=60 - number), "message": number, "position": number, "vector": vector}
        return Entry(id=number, analysis=analyse(text, speaker=speaker), **(usual | fields))

    def run(query, own, shared=(), *, embedded=True, min_score=0.0):
        """The hits by their text, best first."""
        owners = [[said(row) if isinstance(row, str) else row for row in rows] for rows in (own, shared)]
        candidates = [Candidates(Index(entry(number, **row) for number, row in enumerate(rows))) for rows in owners]
        vector = embedder.embed_queries([query_to_embed(query)])[0] if embedded else None
        hits = rank(candidates, query=query, vector=vector, now=NOW, limit=10, min_score=min_score)
        return {owners[hit.origin][hit.id]["text"]: hit for hit in hits}

    return run


def first(hits):
    return next(iter(hits))


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Do I have any food allergies?", "我对花生过敏。"),
        ("Where do I live?", "我住在苏州。"),
        ("我的猫叫什么？", "My cat is called Biscuit."),
        ("What pets do I have?", "My cat is called Biscuit."),
        ("oboe", "I play the oboe."),
    ],
)
def test_an_answer_comes_first_and_passes_the_threshold_in_either_language(search, query, answer):
    assert first(search(query, FACTS, min_score=0.3)) == answer
    assert list(search(query, [answer], min_score=0.3)) == [answer]


@pytest.mark.parametrize(
    "query", ["What is the capital of Peru?", "How do I rotate a TLS certificate?", "明天股市会涨吗？"]
)
@pytest.mark.parametrize("rows", [1, 5])
def test_an_unrelated_question_passes_nothing(search, query, rows):
    assert search(query, FACTS[:rows])
    assert not search(query, FACTS[:rows], min_score=0.3)


def test_the_threshold_keeps_every_answer_and_drops_the_rest(search):
    answers = ["I'm allergic to peanuts.", "I'm also allergic to shellfish."]
    assert set(search("What am I allergic to?", [*answers, *FACTS[:3]], min_score=0.3)) == set(answers)


@pytest.mark.parametrize("query", ["猫", "django", "成都"])
def test_without_a_vector_only_keyword_matches_are_results(search, query):
    rows = ["我在成都用Django写后台，养了一只猫", "今天的会议推迟了半小时", "周末打算去看展览"]
    assert list(search(query, rows, embedded=False, min_score=0.3)) == rows[:1]
    assert first(search(query, rows)) == rows[0]


def test_an_entry_that_awaits_its_vector_is_found_by_keywords(search):
    rows = [*FACTS, said("My locker is 418.", vector=None), said("I row on Sundays.", vector=None)]
    hits = search("Which locker is mine?", rows)
    assert first(hits) == "My locker is 418."
    assert "I row on Sundays." not in hits


def test_an_exact_match_beats_a_richer_neighbour(search):
    rich = "I think my uncle Tomas keeps bees too, forty hives of bees that he keeps near Graz since last spring."
    hits = search("Keeps bees", [said("Who keeps bees?", role="assistant"), rich, memory("Keeps bees", importance=0.1)])
    assert first(hits) == "Keeps bees"
    assert hits["Keeps bees"].score > 0.9


def test_a_fact_beats_an_old_question_and_what_the_assistant_made_up(search):
    fact = memory("Returns are accepted for 7 days.", source="system")
    chat = ["How long do I have to return this?", said("Returns are accepted for 48 hours.", role="assistant")]
    for query in ("What is the returns window?", "How long do I have to return this?"):
        assert first(search(query, [*chat, fact])) == fact["text"]
        assert first(search(query, chat, [fact])) == fact["text"]


def test_a_memory_beats_a_mere_message_on_its_subject(search):
    rows = ["I wonder whether I should live by the sea one day.", memory("Lives in Graz.")]
    assert first(search("Where do I live?", rows)) == "Lives in Graz."


def test_the_assistants_words_are_found_when_nothing_else_answers(search):
    advice = said("For the sourdough, bake at 230 degrees for forty minutes.", role="assistant")
    assert first(search("How hot should the oven be for sourdough?", [*FACTS, advice], min_score=0.3)) == advice["text"]


@pytest.mark.parametrize(
    "weaker",
    [{"source": "inferred"}, {"confidence": 0.3}, {"importance": 0.1}, {"time": NOW - timedelta(days=900)}],
    ids=lambda fields: next(iter(fields)),
)
def test_of_two_like_memories_the_weaker_comes_second(search, weaker):
    texts = ["Likes green tea.", "Likes black tea."]
    for strong, weak in (texts, texts[::-1]):
        assert list(search("tea", [memory(strong), memory(weak, **weaker)], embedded=False)) == [strong, weak]


def test_a_half_life_lets_a_fresh_memory_overtake_a_closer_one(search):
    def rows(**policy):
        old = memory("Is reading a novel.", time=NOW - timedelta(days=60), **policy)
        return [old, memory("Is reading about the Baltic herring trade.", **policy)]

    assert "novel" in first(search("Which book am I reading?", rows()))
    assert "herring" in first(search("Which book am I reading?", rows(half_life_days=7)))


@pytest.mark.parametrize("names", [("Ada", "Bo"), ("林小满", "周岚")])
def test_a_question_about_a_speaker_finds_that_speakers_words(search, names):
    rows = [said("I live in Graz.", speaker=names[0]), said("I live in Porto.", speaker=names[1])]
    for row in rows:
        assert first(search(f"Where does {row['speaker']} live?", rows)) == row["text"]


@pytest.mark.parametrize(
    ("query", "asked_about"),
    [
        ("Where do Ada and Bo live?", {"Ada", "Bo"}),
        ("Is Bo's or Ada's home larger?", {"Ada", "Bo"}),
        ("Where did Ada tell Bo that she lives?", {"Ada"}),
        ("Where does Ada live, and does Bo know?", {"Ada"}),
        ("林小满和周岚住在哪里？", {"林小满", "周岚"}),
        ("林小满告诉周岚她住在哪里？", {"林小满"}),
    ],
)
def test_speakers_who_are_listed_together_are_all_asked_about(search, query, asked_about):
    rows = [said(f"{name} lives in Graz.", speaker=name) for name in ("Ada", "Bo", "林小满", "周岚")]
    hits = search(query, rows)
    assert {row["speaker"] for row in rows if "speaker" in hits[row["text"]].signals} == asked_about


def test_a_keyword_that_the_vector_misses_counts_for_more_than_one_that_it_catches():
    rows = [("garden", [1, 0])] * 4 + [("Tuesday", [0, 1])] * 4 + [("other", [0, 1])] * 20
    index = Index(
        Entry(id=number, is_memory=True, analysis=analyse(text), time=NOW, vector=np.array(vector))
        for number, (text, vector) in enumerate(rows)
    )
    hits = rank([Candidates(index)], query="garden Tuesday", vector=np.array([1, 0]), now=NOW, limit=30)
    signals = {rows[hit.id][0]: hit.signals for hit in hits}
    assert signals["garden"]["keywords"] == signals["Tuesday"]["keywords"]
    assert signals["garden"]["overlap"] < signals["Tuesday"].get("overlap", 0) == 0


def test_the_best_reading_lifts_its_own_dialogue_and_a_lone_memory_stands_for_itself():
    turns = [("Ada", 1), ("Bo", 1), ("Ada", 2), ("Bo", 2)]
    entries = [
        Entry(id=at, is_memory=False, analysis=analyse("bees", speaker=name), time=NOW, session=session, position=at)
        for at, (name, session) in enumerate(turns)
    ]
    index = Index([*entries, Entry(id=4, is_memory=True, analysis=analyse("bees"), time=NOW)])

    def read(excerpts):
        return [5.0 if excerpt.id in (0, 4) else -5.0 for excerpt in excerpts]

    hits = rank([Candidates(index)], query="bees", vector=None, now=NOW, limit=5, read=read)
    shares = {hit.id: hit.signals.get("cross_encoder_session", 0) for hit in hits}
    assert shares[0] == shares[1] == shares[4] > shares[2] == shares[3] == 0


def test_a_short_answer_is_found_through_the_question_before_it(search):
    question, answer = said("What did you name your tortoise?", role="assistant"), "I went with Clementine."
    others = [said(text, session=2) for text in ("I went with the flow.", *FACTS)]
    assert first(search("What is my tortoise's name?", [question, answer, *others])) == answer
    apart = search("What is my tortoise's name?", [question | {"session": 3}, answer, *others])
    assert "question_keywords" not in apart[answer].signals


def test_a_second_hop_follows_a_rare_word(search):
    rows = [
        said(text, session=at) for at, text in enumerate(["My phone is a Fairphone.", "Fairphone: so slow.", *FACTS])
    ]
    hits = search("How is my phone?", rows)
    assert list(hits)[:2] == ["My phone is a Fairphone.", "Fairphone: so slow."]
    assert hits["Fairphone: so slow."].signals["second_hop"] > 1
    assert "second_hop" not in hits[FACTS[0]].signals


def test_yesterday_is_read_in_the_speakers_zone(search):
    def on(day):  # It is already 13 March there.
        return datetime(2026, 3, day, 0, 30, tzinfo=timezone(timedelta(hours=8)))

    rows = [said("午饭吃了饺子", time=on(11)), said("午饭吃了面条", time=on(12)), said("午饭吃了米饭", time=on(13))]
    assert first(search("我昨天午饭吃了什么？", rows)) == "午饭吃了面条"


def test_a_long_query_is_about_its_closing_question(search):
    rambling = "The weather has been dreadful and the trains were late again. " * 30
    assert first(search(f"{rambling}Anyway, what is my cat called?", [*FACTS, "The trains are late."])) == FACTS[1]


def test_a_memory_takes_the_place_of_a_message_that_says_no_more(search):
    assert list(search("Where do I live?", ["I live in Graz.", memory("Lives in Graz.", message=0)])) == [
        "Lives in Graz."
    ]


def test_a_message_that_says_more_keeps_its_place(search):
    rows = ["I live in Graz and I restore old accordions.", memory("Lives in Graz.", message=0)]
    assert first(search("What do I restore?", rows)) == rows[0]
    assert list(search("Where do I live?", rows)) == ["Lives in Graz.", rows[0]]


def test_a_long_message_takes_one_place_with_its_best_passage(search):
    rows = [said(text, message=7, position=0) for text in FACTS]
    assert list(search("What is my cat called?", rows)) == [FACTS[1]]


def test_shared_knowledge_scores_as_the_users_own_would(search):
    fact, query = memory("The office closes at six.", time=NOW), "When does the office close?"
    own, shared = search(query, [*FACTS, fact])[fact["text"]], search(query, FACTS, [fact])[fact["text"]]
    assert (own.origin, shared.origin) == (0, 1)
    assert own.signals == pytest.approx(shared.signals, abs=1e-4)


def test_the_default_scale_is_the_default_models(embedder):
    measured = measure_similarity_scale(embed_queries=embedder.embed_queries, embed_passages=embedder.embed_passages)
    assert vars(measured) == pytest.approx(vars(SimilarityScale()), abs=0.03)


def test_a_memory_gains_no_second_hop_from_its_own_message(search):
    texts = ["The mail server is in rack 4.", "The nightly build and packaging server is in rack 9."]
    rows = [said(text) for text in texts] + [memory(text[4:], message=at) for at, text in enumerate(texts)]

    hits = search("Which rack holds the mail server?", rows)

    assert "rack 4" in first(hits)
    assert not any("second_hop" in hit.signals for hit in hits.values())


def test_an_unrelated_memory_does_not_take_the_place_of_a_later_passage_of_its_message(search):
    rows = [
        said("I work at Fjordline. It rained all week.", message=1, position=1),
        said("The bicycle pump is behind the boiler.", message=1, position=1),
        memory("Works at Fjordline.", message=1, importance=0.8),
    ]

    hits = search("Where is the bicycle pump?", rows)

    assert first(hits) == "The bicycle pump is behind the boiler."
    assert hits["Works at Fjordline."].signals["memory"] < 0.1


def test_a_dialogue_keeps_its_subject_for_many_turns_and_no_longer_than_its_session(search):
    texts = ["We adopted a tortoise.", "Lovely!", "It hides a lot.", "Shy, then.", "Very.", "How old?", "Nine years."]
    turns = [said(text, speaker="AB"[at % 2]) for at, text in enumerate(texts)]
    hits = search("tortoise", [said("Guess what.", speaker="B"), *turns, said("Hello.", speaker="B", session=2)])
    assert hits["Lovely!"].signals["earlier"] > hits["Nine years."].signals["earlier"] > 0
    assert not any("earlier" in hits[text].signals for text in ("Guess what.", "We adopted a tortoise.", "Hello."))


def test_a_question_that_names_a_speaker_lifts_only_the_facts_that_hold_its_words(search):
    told = {"I live in Graz.": "Ada lives in Graz.", "I love jazz.": "Ada loves jazz."}
    rows = [said(text, speaker="Ada") for text in told]
    rows += [memory(text, speaker="Ada", message=at) for at, text in enumerate(told.values())]
    hits = search("Where does Ada live?", rows)
    assert first(hits) == "Ada lives in Graz."
    assert hits["Ada lives in Graz."].signals["memory"] > 0.9
    assert hits["Ada loves jazz."].signals.get("memory", 0) < 0.1


def test_a_memory_yields_more_to_its_own_passage_than_to_another_memory(search):
    rows = ["I live in Graz and I restore old accordions.", memory("Lives in Graz.", message=0)]
    below_its_passage = search("What do I restore?", rows)["Lives in Graz."]
    rows.append(memory("Restores old accordions.", message=0))
    below_a_memory = search("What do I restore?", rows)["Lives in Graz."]
    assert below_its_passage.signals["repeat"] < below_a_memory.signals["repeat"] < 0
