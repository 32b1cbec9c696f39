"""Which of the known slots some words refer to."""

import re
from dataclasses import dataclass

from memories.language.batch_cache import batch_cache
from memories.language.chinese.claims import Context, Fact
from memories.language.chinese.subjects import subject_of
from memories.language.chinese.vocabulary import GRAMMAR, canonical, has, prefix
from memories.language.chinese.words import DATE, SIMPLIFIED, plain, words
from memories.language.grammar.patterns import Tokens

LOOK_BACK = 40
_IDENTIFIER = re.compile(r"[a-z]*\d{3,}")
GRAMMATICAL_TAGS = ("d", "p", "c", "u", "y")


@dataclass(frozen=True)
class Mention:
    """How many of the words named the slot's entity, its key and its present value."""

    fact: Fact
    entity: int
    key: int
    value: int

    @property
    def strength(self) -> int:
        return 2 * self.entity + self.key + 2 * self.value


def content_words(tokens: Tokens) -> list[str]:
    """The words that say what is being talked about. Whoever is said to have made the change is left out."""
    start = max((at + 1 for at, token in enumerate(tokens) if token.norm == "把"), default=0)
    tokens, found, skipped = tokens[start:], [], 0
    for word in words(tokens):
        end = word.start + len(word.text)
        if noise := prefix("update_noise", tokens, word.start):
            skipped = max(skipped, noise.end)
        run = [
            token
            for token in tokens[max(word.start, skipped) if end <= skipped else word.start : end]
            if token.kind != "mark"
        ]
        if run and not word.tag.startswith(GRAMMATICAL_TAGS):
            found += (
                [token.norm or token.text for token in run if token.norm != DATE]
                if word.tag == "eng"
                else [plain(run).removeprefix("我")]
            )
    return list(filter(None, found))


def named_by(tokens: Tokens, context: Context, *, also: Tokens = ()) -> list[Mention]:
    """The slots that account for every content word, so 支付服务的端口 is never taken for 订单服务's."""
    said = [word for word in (*content_words(tokens), *content_words(also)) if not canonical("generic_thing", word)]
    found = [_mention(fact, said) for fact in context.facts if said and _explains(fact, said)]
    return [mention for mention in found if _is_the_right_holder(mention, context, mine=has("self", tokens))]


def touched_by(text: str, context: Context) -> list[Mention]:
    """The slots that a stretch of earlier talk brought up, whatever else it said."""
    text = text.translate(SIMPLIFIED).casefold()
    found = []
    for fact in context.facts:
        entity, key = _names(fact.entity, fact.key)
        counts = [any(name in text for name in names) for names in (entity, key)]
        mention = Mention(fact, counts[0], counts[1], len(fact.value) > 1 and fact.value.casefold() in text)
        if mention.strength and _is_the_right_holder(mention, context, mine=False):
            found.append(mention)
    return found


def said_before(tokens: Tokens, context: Context) -> str:
    """The stretch of the message that leads up to these tokens."""
    return context.sentence.turn.text[max(0, tokens[0].start - LOOK_BACK) : tokens[0].start]


def _explains(fact: Fact, said: list[str]) -> bool:
    entity, key = _names(fact.entity, fact.key)
    names = " ".join((*entity, *key, fact.value.casefold()))
    return all(_is_among(word, names) for word in said)


def _is_among(word: str, names: str) -> bool:
    """Digits and letters must match whole; a compound may join two names (房租价格)."""
    if word.isascii():
        return any(
            not (before[-1:].isdigit() or after[:1].isdigit())
            for before, found, after in [names.partition(word)]
            if found
        )
    return word in names or (len(word) > 2 and word[:2] in names and word[2:] in names)


def _mention(fact: Fact, said: list[str]) -> Mention:
    def count(names: tuple[str, ...]) -> int:
        telling = [word for word in said if len(word) > 1 or word in names]
        return sum(any(word in name or (len(name) > 1 and name in word) for name in names) for word in telling)

    entity, key = _names(fact.entity, fact.key)
    return Mention(fact, count(entity), count(key), count((fact.value.casefold(),)))


def _is_the_right_holder(mention: Mention, context: Context, *, mine: bool) -> bool:
    fact, current = mention.fact, context.subject
    holder = subject_of(fact.entity, context)
    if holder.kind == "speaker":
        return bool(mention.strength) and (
            mine or bool(current and (current.kind in ("speaker", "thing") or canonical("decider", current.relation)))
        )
    if mention.entity or (current and current.entity == fact.entity and not mine):
        return bool(mention.key or mention.value or (mention.entity and holder.kind == "thing"))
    impersonal = holder.kind == "thing" and not mine and not canonical("anyones", fact.key)
    own_word = not mine and not fact.key.isascii()
    return bool(mention.value or (mention.key and (impersonal or own_word)))


@batch_cache
def _names(entity: str, key: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    tables = GRAMMAR.tables
    relation, _, name = entity.rpartition("/")[2].partition(":")
    kin = tables["relations"].get(relation) or tables["pets"].get(relation)
    entities = [*(kin or [entity.casefold()]), name, *_IDENTIFIER.findall(entity.casefold())]
    keys = [*tables["attributes"].get(key, [key]), *tables["key_hints"].get(key, [])]
    keys += [key.removesuffix(ending) for ending in ("用的", "的地方") if key.endswith(ending)]
    if key.startswith("favorite_"):
        keys = [f"最喜欢的{word}" for word in tables["favorites"].get(key[9:], [key[9:]])] + ["最爱"]
    return tuple(filter(None, entities)), tuple(keys)
