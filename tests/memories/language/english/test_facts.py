import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi! I'm Tova, I work as a translator. Any ideas?", [".name=Tova", ".occupation=translator"]),
        ("im 34 and a nurse, live in cork with my kids", [".age=34", ".occupation=nurse", ".home=cork"]),
        ("i'm from Lagos but live in Toronto", [".hometown=Lagos", ".home=Toronto"]),
        ("I am a nurse at Elm Clinic.", [".employer=Elm Clinic", ".occupation=nurse"]),
        ("im allergic to nuts and shellfish btw", [".allergy=nuts", ".allergy=shellfish"]),
        ("since I'm lactose intolerant, what milk should I buy?", [".condition=lactose intolerance"]),
        ("I don't eat pork or beef", [".consumes!=pork", ".consumes!=beef"]),
        ("I hate cilantro but love basil", [".likes!=cilantro", ".likes=basil"]),
        ("I play the oboe.", [".habit=play the oboe"]),
        ("I want to learn Japanese", [".goal=learn Japanese"]),
        ("my wife Ana is a vet", ["wife.name=Ana", "wife.occupation=vet"]),
        ("My sister is allergic to sesame.", ["sister.allergy=sesame"]),
        ("My cat's name is Biscuit. My other cat is called Miso.", ["cat:biscuit.name=Biscuit", "cat:miso.name=Miso"]),
        (
            "I have a sister named Mia, she lives in Oslo",
            [".family=sister", "sister:mia.name=Mia", "sister:mia.home=Oslo"],
        ),
        ("api is on port 80, db is on port 5432", ["api.port=80", "db.port=5432"]),
        ("The status of order 1042 is processing", ["order 1042.status=processing"]),
        ("My locker is 418.", [".locker=418"]),
        ("My password is [redacted] and I live in Ghent.", [".home=Ghent"]),
        ("keep your answers short", [".answer_length=brief"]),
        ("please reply in French", [".answer_language=French"]),
        ("never use emojis", [".instruction!=use emojis"]),
    ],
)
def test_a_statement_fills_its_slots(slots, text, expected):
    assert slots(text) == expected


@pytest.mark.parametrize(
    ("text", "name", "content"),
    [
        ("I moved from Porto to Graz", "", "Lives in Graz."),
        ("I moved from Porto to Graz", "Ada", "Ada lives in Graz."),
        ("my sister lives in Paris", "Ada", "Ada's sister lives in Paris."),
        ("my parents live in Porto", "", "Parents live in Porto."),
        ("I can't stand jogging any more.", "", "Does not like jogging any more."),
        ("I adopted a dog yesterday.", "", "Adopted a dog on 2024-03-12."),
    ],
)
def test_content_stands_alone(read, text, name, content):
    assert [c.content for c in read(text, name=name).candidates] == [content]


@pytest.mark.parametrize(
    ("text", "content"),
    [
        (
            "I usually avoid aisle seats, but sometimes I take one.",
            "Usually avoids aisle seats, but sometimes takes one.",
        ),
        ("I'm vegetarian except for fish", "Is vegetarian except for fish."),
        ("I think I'm allergic to kiwi", "Is probably allergic to kiwi."),
    ],
)
def test_a_hedge_survives(read, text, content):
    assert [(c.content, c.hedged) for c in read(text).candidates] == [(content, True)]


def test_named_speakers_keep_their_own_slots(slots):
    assert slots("I live in Rome and my sister lives in Paris", name="Ada") == [
        "Ada.home=Rome",
        "Ada/sister.home=Paris",
    ]


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("I live in Porto and I restore old accordions.", ["I live in Porto", "I restore old accordions"]),
        ("I like tea and chess", ["I like tea", "and chess"]),
    ],
)
def test_evidence_leaves_out_the_neighbouring_fact(read, text, evidence):
    assert [text[span.start : span.end] for c in read(text).candidates for span in c.evidence] == evidence


@pytest.mark.parametrize(
    ("asked", "text", "expected"),
    [
        ("Which city do you live in?", "Tampere.", [".home=Tampere"]),
        ("Do you have any allergies?", "yeah, peanuts and soy", [".allergy=peanuts", ".allergy=soy"]),
        ("Which port does the gateway use?", "8443", ["gateway.port=8443"]),
        ("Are you vegetarian?", "yes", [".diet=vegetarian"]),
        ("Do you still live in Porto?", "No, Graz now", [".home!=Porto", ".home=Graz"]),
        ("Where do you live?", "I'd rather not say", []),
        ("Do you have any allergies?", "nope", []),
        ("Do you want me to continue?", "yes", []),
    ],
)
def test_a_short_answer_takes_its_meaning_from_the_question(slots, asked, text, expected):
    assert slots(text, asked=asked) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Actually, forget what I just said.", ("", (), "")),
        ("Please forget where I live.", ("", ("home", "address"), "")),
        ("can you forget my phone number?", ("", ("phone",), "")),
        ("forget about my sister", ("sister", (), "sister")),
        ("forget what I said about the kayak", ("", (), "kayak")),
        ("forget that I'm allergic to nuts", ("", (), "nuts")),
    ],
)
def test_a_request_to_forget_names_its_target(read, text, expected):
    found = read(text)
    assert [(f.entity, f.keys, f.topic) for f in found.forgets] == [expected]
    assert not found.candidates
