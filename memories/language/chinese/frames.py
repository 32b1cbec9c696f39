"""Parts a clause into its subject, the adverbs around that subject, and its predicate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memories.language.chinese.claims import Context, Subject
from memories.language.chinese.subjects import named_person, person, speaker, with_name
from memories.language.chinese.values import is_full_name, is_name
from memories.language.chinese.vocabulary import canonical, closing, has, opening, prefix
from memories.language.chinese.words import boundaries, plain
from memories.language.grammar.patterns import Match, Tokens

MAX_MODIFIERS = 6


@dataclass(frozen=True)
class Clause:
    """`body` is the clause without its opening fillers (`opener`) and closing particles (`tail`)."""

    opener: Tokens
    body: Tokens
    tail: Tokens

    @property
    def evidence(self) -> Tokens:
        return [*self.body, *self.tail]


@dataclass(frozen=True)
class Frame:
    """`stated` is whether this very clause has a subject, and `naming` is the name that it gave a relative."""

    clause: Clause
    subject: Subject
    lead: Tokens
    predicate: Tokens
    stated: bool
    naming: Tokens = ()

    @property
    def done(self) -> bool:
        """Whether the clause says that something has happened."""
        aspect = [*self.predicate, *self.clause.tail]
        return has("completed", aspect) or has("already", self.lead)


def trim(tokens: Tokens) -> Clause:
    edges = boundaries(tokens)
    start, end = 0, len(tokens)
    while (marker := prefix("discourse_marker", tokens, start)) and (marker.end in edges or marker.end > start + 1):
        start = marker.end
    while end > start:
        particle = len(closing("particle", tokens[start:end]))
        if (
            tokens[end - 1].kind == "mark"
            and not tokens[end - 1].text[-1].isalnum()
            and tokens[end - 1].norm not in ")》"
        ):
            end -= 1
        elif particle and not closing("not_particle", tokens[start:end]):
            end -= particle
        else:
            break
    return Clause(tokens[:start], tokens[start:end], tokens[end:])


def frames(clause: Clause, context: Context) -> Iterator[Frame]:
    """The possible readings, likeliest first. An adverb may be the start of a name (太原), so each stop is offered."""
    body = clause.body
    for start in _stops(body, 0):
        match = prefix("person", body, start)
        if match and not (len(match["kin"]) == 1 == match.end - start and not opening("bare_kin", body, start)):
            yield from _personal(clause, match, context)
            return
        if named := named_person(body[start:], context):
            yield from _after(clause, named[0], start, start + named[1])
            break
    if context.subject:
        for stop in reversed(_stops(body, 0)):
            yield Frame(clause, context.subject, body[:stop], body[stop:], stated=False)


def _personal(clause: Clause, match: Match, context: Context) -> Iterator[Frame]:
    subject, body = person(match, context), clause.body
    if subject is None:
        return
    if match["kin"]:
        for length in (3, 2, 1):
            name = body[match.end : match.end + length]
            if _is_appositive(name, subject) and opening("after_name", body, match.end + length):
                named = with_name(subject, context.text(name), context)
                named = replace(named, label=named.label + context.text(name))
                yield from (replace(f, naming=name) for f in _after(clause, named, match.start, match.end + length))
    yield from _after(clause, subject, match.start, match.end)
    if match["other"] and (owner := prefix("mine", body, match.start)):
        yield from _after(clause, speaker(context.sentence.turn.name), match.start, owner.end)
    elif match["household"] and plain(match["household"])[-1] == "家":
        yield from _after(clause, subject, match.start, match.end - 1)


def _is_appositive(name: Tokens, subject: Subject) -> bool:
    if len(name) == 1:
        return name[0].kind == "word" and name[0].text.istitle()
    familiar = len(name) == 2 and (canonical("name_prefix", name[:1]) or name[0].norm == name[1].norm)
    if canonical("attribute", name) or prefix("modifier", name):
        return False
    return is_full_name(name) or (bool(familiar or subject.kind == "pet") and is_name(name))


def _after(clause: Clause, subject: Subject, start: int, end: int) -> Iterator[Frame]:
    body = clause.body
    if subject.kind != "speaker" and (echo := prefix("apposition", body, end)):
        end = echo.end
    elif opening("particle", body, end) and end + 1 in boundaries(body):
        end += 1
    for stop in reversed(_stops(body, end)):
        yield Frame(clause, subject, [*body[:start], *body[end:stop]], body[stop:], stated=True)


def _stops(tokens: Tokens, start: int) -> list[int]:
    """`start`, and the end of each adverb that follows it."""
    stops = [start]
    while len(stops) <= MAX_MODIFIERS and (modifier := prefix("modifier", tokens, stops[-1])):
        stops.append(modifier.end)
    return stops
