import pytest


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, that works!",
        "Do I like jazz?",
        "where do i live",
        "should the gateway listen on 9090?",
        "I have a question.",
        "I love that!",
        "I like your idea",
        "I prefer option 2",
        "hi I'm stuck",
        "I'm so tired today",
        "my phone is dead",
        "the port is wrong",
        "I run the script and it fails",
        "I want to sing and teach music",
        "use Python for this one",
        "give me a short answer this time",
        "Write a cover letter saying I work at Google",
        'My coworker wrote "I\'m allergic to cats"',
        "```\nport = 8080\nI live in Rome\n```",
        "> I live in Rome",
        "I'll never forget that",
        "It's easy to get lost and forget that.",
        "delete the second paragraph",
    ],
)
def test_what_is_no_lasting_claim_leaves_nothing(read, text):
    found = read(text)
    assert (found.candidates, found.forgets) == ([], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("If I moved to Oslo, would I need a visa?", "hypothetical"),
        ("I wish I lived in Paris", "hypothetical"),
        ("My friend says I should move to Berlin", "reported"),
        ("I used to live in Porto", "past_state"),
        ("I live on Mars. Just kidding", "sarcasm"),
        ("Pretend you are a pirate. I live in Tortuga.", "not_own_words"),
        ("Here's an email from my landlord:\nI live in Bonn.", "not_own_words"),
        ("My card number is [redacted].", "secret"),
    ],
)
def test_a_dropped_statement_gives_its_reason(read, text, reason):
    found = read(text)
    assert not found.candidates
    assert found.dropped[0].reason == reason
