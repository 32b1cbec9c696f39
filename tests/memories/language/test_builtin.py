from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.builtin import BuiltinExtractor, read_statement
from memories.language.extraction import Batch, Turn

NOW = datetime(2024, 3, 13, 12, tzinfo=UTC)
PHRASES = """I|I'm|we|my|sister|cat's|Mia|she|it's|the port|of|billing|is|not|no longer|now|live in|moved to|work at
|Graz|9090|a nurse|allergic to|like|use|switched to|iPhone|have|two kids|called|stopped|and|but|sometimes|forget|that
|always|answer|sorry I meant|yes|no|tomorrow|on 31 February|99999999 years ago|in 1.5 days|every Monday|at 3
|,|.|?|:|"|'|`|{value}|[redacted]|我|住在|了"""
PIECES = PHRASES.split("|")
messages = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map(" ".join)


def extract(*turns, first_new=0):
    return BuiltinExtractor().extract(Batch(tuple(Turn(role, text, NOW) for role, text in turns), first_new))


def test_only_new_user_turns_yield_facts():
    turns = [(role, "I like figs.") for role in ("user", "system", "tool", "assistant")]
    found = extract(*turns, ("user", "I live in Graz."), first_new=1)
    assert [(c.value, c.evidence[0].turn) for c in found.candidates] == [("Graz", 4)]


def test_a_context_turn_can_be_referred_to():
    found = extract(("user", "My sister lives in Paris."), ("user", "she moved to Lyon"), first_new=1)
    assert [(c.entity, c.value) for c in found.candidates] == [("sister", "Lyon")]


def test_each_sentence_is_read_in_its_own_language():
    assert [c.value for c in extract(("user", "I like chess. 我住在杭州。")).candidates] == ["chess", "杭州"]


def test_a_long_message_is_read_to_its_end():
    text = f"I live in Graz. {'Nothing much happened. ' * 300}{'word ' * 2000}. I play the oboe."
    assert [c.key for c in extract(("user", text)).candidates] == ["home", "habit"]


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("Lives in Lisbon.", ("", "home", "Lisbon")),
        ("The user is allergic to nuts", ("", "allergy", "nuts")),
        ("Prefers aisle seats", ("", "preferred_seat", "aisle seats")),
        ("Prefers detailed answers.", ("", "answer_length", "detailed")),
        ("Sister lives in Paris.", ("sister", "home", "Paris")),
        ("The gateway listens on 8080.", ("gateway", "port", "8080")),
        ("住在杭州", ("", "home", "杭州")),
        ("Has a dog called Rex", None),
        ("Works as a nurse at Elm Clinic", None),
        ("Likes tea and coffee", None),
        ("Lives in Lisbon. It rains a lot.", None),
        ("The firewall should open the gateway's port.", None),
        ("", None),
    ],
)
def test_a_memorys_text_has_a_slot_only_if_it_is_one_fact(text, slot):
    found = read_statement(text, sent_at=NOW)
    assert (found and (found.entity, found.key, found.value)) == slot


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(messages, st.sampled_from(["Where do you live?", "Are you vegan?", "Noted."]), messages)
def test_any_text_gives_valid_spans_and_no_secret(first, reply, second):
    turns = [("user", first), ("assistant", reply), ("user", second)]
    found = extract(*turns)
    spans = [span for candidate in found.candidates for span in candidate.evidence]
    spans += [item.evidence for item in (*found.forgets, *found.dropped) if item.evidence]
    assert all(span.turn != 1 and 0 <= span.start < span.end <= len(turns[span.turn][1]) for span in spans)
    assert not any("[redacted]" in candidate.content for candidate in found.candidates)


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("Forget my address. Just kidding.", False),
        ("忘掉我的地址。开玩笑的。", False),
        ("我住在北京。哈哈，我骗你的啦！", False),
        ("Forget my address. I live on the moon. Just kidding.", True),
        ("我住在北京。我没开玩笑。", True),
        ("我住在北京。同事总爱开玩笑。", True),
    ],
)
def test_a_joke_takes_back_the_one_sentence_before_it(text, stands):
    found = extract(("user", text))
    assert bool(found.candidates or found.forgets) == stands


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("Forget where I live. No wait, don't.", False),
        ("Forget my address. On second thought, keep it.", False),
        ("Forget my address. Actually, don't delete that!", False),
        ("忘掉我的地址。算了，还是别删了。", False),
        ("忘掉我的地址。等等，还是留着吧。", False),
        ("Forget my address. Don't keep it.", True),
        ("Forget my address. Don't mention it again.", True),
        ("Forget my address. Keep my phone number.", True),
        ("忘掉我的地址。不要保留。", True),
        ("忘掉我的地址。电话留着吧。", True),
        ("I live in Oslo. Don't forget it.", True),
    ],
)
def test_a_request_to_forget_can_be_called_off_in_the_next_sentence(text, stands):
    found = extract(("user", text))
    assert bool(found.candidates or found.forgets) == stands
