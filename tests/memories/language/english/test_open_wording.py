import pytest


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("I edit a poetry magazine", "Edits a poetry magazine."),
        ("my sister designs furniture", "Sister designs furniture."),
        ("I park on level 3", "Parks on level 3."),
        ("I earn 40k", "Earns 40k."),
        ("I can't swim", "Cannot swim."),
        ("we have solar panels", "Has solar panels."),
        ("my thesis topic is coral bleaching", "Thesis topic is coral bleaching."),
        ("the build takes 12 minutes", "The build takes 12 minutes."),
        ("the library closes at 8pm", "The library closes at 8pm."),
        ("remember that the spare key is in the blue flowerpot", "The spare key is in the blue flowerpot."),
        ("daughters allergic to cashews", "Daughter is allergic to cashews."),
        ("We don't have kids.", "Has no kids."),
        ("answer briefly", 'Prefers brief answers ("answer briefly").'),
        ("be concise", "Prefers concise answers."),
    ],
)
def test_a_statement_keeps_the_speakers_words(read, text, content):
    assert [candidate.content for candidate in read(text).candidates] == [content]


@pytest.mark.parametrize(
    ("earlier", "text", "value"),
    [
        ("the build takes 12 minutes", "build takes 5 minutes now", "5 minutes"),
        ("backups run at 2am", "backups run at 4am now", "4am"),
        ("staging is in eu-west-1", "we moved staging to us-east-2", "us-east-2"),
        ("logs are kept for 30 days", "we keep logs for 90 days now", "90 days"),
        ("the cluster has 4 nodes", "added two more, cluster has 6 nodes now", "6 nodes"),
        ("the bucket is called media-old", "bucket's been renamed to media-v2", "media-v2"),
        ("my internet plan is 100 Mbps", "upgraded the internet to 500 Mbps", "500 Mbps"),
        ("my thesis is about coral", "my thesis is now about seagrass", "seagrass"),
        ("my chemistry exam is on May 12", "chem exam got pushed to May 19", "2024-05-19"),
        ("I'm flying to Lisbon on April 3", "flight's been changed to April 6", "2024-04-06"),
        ("my flight to Oslo is on July 8", "oslo flight got rebooked for August 1", "2024-08-01"),
        ("my passport expires in 2027", "renewed my passport, expires in 2036", "2036"),
        ("my email is a@example.org", "can you change my email to b@example.org?", "b@example.org"),
        ("I take the bus to work", "I cycle to work now", "cycle"),
        ("I usually fly with Delta", "I fly United these days", "United"),
        ("I drink 3 coffees a day", "down to 1 coffee a day", "1 coffee a day"),
        ("I run 5k every morning", "I run 8k every morning now", "8k every morning"),
        ("im majoring in history", "changed my major to geology", "geology"),
        ("my parents live in Omaha", "parents downsized and moved to Sarasota", "Sarasota"),
        ("my daughter's teacher is Ms Vance", "her new teacher is Mr Oduya", "Mr Oduya"),
        ("Sam is the release manager", "Jo is the release manager now", "Jo"),
        ("my dorm is Kessler Hall", "I got reassigned to Whitman Hall", "Whitman Hall"),
        ("retention is 14 days", "retention is 30 days now", "30 days"),
        ("my brother is a plumber", "my brother retrained, hes a pilot now", "pilot"),
    ],
)
def test_a_change_lands_in_the_slot_that_open_wording_filled(read, earlier, text, value):
    (old,) = read(earlier).candidates
    (new,) = read(text, earlier=earlier).candidates
    assert (new.entity, new.key, new.value, new.multi) == (old.entity, old.key, value, False)


@pytest.mark.parametrize(
    ("earlier", "text", "expected"),
    [
        ("I'm learning Spanish", "I'm learning Italian instead", [".studies!=Spanish", ".studies=Italian"]),
        ("I'm learning Spanish", "I'm learning Italian now", [".studies=Italian"]),
        ("I take lisinopril", "doc took me off lisinopril", [".medication!=lisinopril"]),
        ("I'm allergic to eggs", "I outgrew my egg allergy", [".allergy!=eggs"]),
        ("I shop at Aldi", "I shop at Tesco", [".habit=shop at Tesco"]),
        ("my hair is curly", "my hair is thick", [".hair_detail=thick"]),
        ("my flight to Oslo is on July 8", "my flight to Rome is on May 2", ["rome flight.date=2024-05-02"]),
        ("my flight is on July 8", "I need to change my flight to July 10", []),
        ("I drink 3 coffees a day", "my friend is down to 1 coffee a day", []),
        ("our office is in Soho", "I'm at the office in Camden now", []),
    ],
)
def test_a_value_gives_way_only_when_the_speaker_says_so(slots, earlier, text, expected):
    assert slots(text, earlier=earlier) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I click the button and nothing happens",
        "I parse the JSON with jq",
        "I appreciate the help",
        "since we last chatted",
        "I reset my router already",
        "I have a quick favour to ask",
        "my printer is a nightmare",
        "the installer hangs at 99%",
        "the button is in the top corner",
        "my dog needs a walk",
    ],
)
def test_open_wording_about_the_moment_leaves_nothing(slots, text):
    assert slots(text) == []


@pytest.mark.parametrize(
    ("earlier", "text", "content"),
    [
        ("I'm on chapter 3", "chapter 7 now", "Is on chapter 7."),
        ("I drink 3 coffees a day", "down to 1 coffee a day", "Drinks 1 coffee a day."),
    ],
)
def test_a_bare_new_value_is_told_in_the_first_statements_words(read, earlier, text, content):
    assert [candidate.content for candidate in read(text, earlier=earlier).candidates] == [content]
