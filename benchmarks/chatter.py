"""Generated chat in English and Chinese. It has the size and word spread of real chat, and measures speed only."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Topic:
    key: str
    statement: str
    memory: str
    question: str


TOPICS = (
    Topic("city", "Last spring I moved to {}.", "Lives in {}.", "Which city did I move to after {}?"),
    Topic("employer", "I started a new job at {}.", "Works at {}.", "When did I start working at {}?"),
    Topic("pet", "We adopted a puppy and named her {}.", "Has a dog named {}.", "What did I say about my dog {}?"),
    Topic("book", "I finally finished reading {}.", "Has read {}.", "What did I think of the novel {}?"),
    Topic("food", "My favourite restaurant is {}.", "Likes eating at {}.", "Where do I like to eat besides {}?"),
    Topic("sport", "I go climbing with {} on Sundays.", "Climbs with {}.", "How long have I been climbing with {}?"),
    Topic("trip", "I booked a flight to {} for June.", "Is flying to {}.", "What are my travel plans for {}?"),
    Topic("service", "Our billing service runs on {}.", "Billing runs on {}.", "Why did we deploy billing on {}?"),
    Topic("colleague", "我的新同事叫{}。", "同事叫{}。", "我和同事{}聊过什么？"),
    Topic("course", "我最近在学{}这门课。", "在学{}。", "我是什么时候开始学{}的？"),
)
_ASIDES = (
    "It took longer than I expected, but {} helped a lot with the details.",
    "Honestly the whole week was busy, and I barely had time to call {}.",
    "That sounds wonderful! How did {} react when you shared the news?",
    "The weather was dreadful yesterday, so we stayed in and talked about {}.",
    "You could compare it with {} before you decide on anything.",
    "My sister thinks that {} would have been a better choice.",
    "周末我们还聊到了{}，大家都觉得挺有意思。",
)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_NAMES = 20_000


@dataclass(frozen=True)
class Line:
    """`text` opens with the topic's statement about `value`."""

    topic: Topic
    value: str
    text: str


def line(chance: Random) -> Line:
    topic, value = chance.choice(TOPICS), _name(chance)
    asides = [aside.format(_name(chance)) for aside in chance.sample(_ASIDES, chance.randint(1, 2))]
    return Line(topic, value, " ".join([topic.statement.format(value), *asides]))


def question(chance: Random) -> str:
    return chance.choice(TOPICS).question.format(_name(chance))


def _name(chance: Random) -> str:
    """A few names are common and most are rare, as words are."""
    return "".join(Random(int(_NAMES ** chance.random())).choices(_SYLLABLES, k=3)).capitalize()
