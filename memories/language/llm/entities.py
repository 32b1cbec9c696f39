"""Names a claim's subject as the built-in grammar would, so that both extractors fill the same slots."""

import re
from collections.abc import Sequence

from memories.language.chinese.vocabulary import GRAMMAR as CHINESE
from memories.language.english.people import kin_subject
from memories.language.english.scene import Scene
from memories.language.english.vocabulary import LEXICON as ENGLISH
from memories.language.extraction import KnownFact, Turn
from memories.language.grammar.language import Discourse
from memories.language.grammar.sentences import Sentence
from memories.language.llm.claims import Claim, Unfounded
from memories.language.llm.cues import has_cue, words_of
from memories.language.llm.quotes import Quote
from memories.language.terms import normalise
from memories.language.values import normal_entity

_CHINESE_RELATIONS = {word: name for name, words in CHINESE.tables["relations"].items() for word in words}
_CHINESE_RELATION = re.compile("|".join(sorted(_CHINESE_RELATIONS, key=len, reverse=True)))
_OWN_RELATIVE = re.compile(rf"\W*(?:(?:and|but|so) )?(?:(?:my|our) (\w+)|我家?的?({_CHINESE_RELATION.pattern}))")


def resolve_entity(claim: Claim, quote: Quote, turn: Turn, known: Sequence[KnownFact]) -> str:
    if normal_entity(claim.entity) in ("", "speaker", normal_entity(turn.name)):
        if claim.key not in ("family", "pet") and _is_about_another(quote.clause):
            raise Unfounded("wrong_subject")
        return turn.name
    said = f"{quote.question} {quote.before} {quote.sentence}"
    own = claim.entity.removeprefix(f"{turn.name}/")
    role, _, name = normalise(own).removeprefix("my ").removeprefix("我的").partition(":")
    if relation := _relation(role):
        # The model may say "sister" where the Chinese tells an older from a younger one.
        mentioned = sorted(r for r in _relations_in(said) if r == relation or r.endswith(f"_{relation}"))
        name = name.strip() if words_of(name) <= words_of(said) else ""
        if mentioned or name:
            scene = Scene(Sentence(turn, quote.span.turn, ()), Discourse(known=tuple(known)))
            relation = relation if relation in mentioned or not mentioned else mentioned[0]
            return kin_subject(relation, name, scene).entity
        raise Unfounded("entity_not_in_message")
    if not (words := words_of(own.replace("_", " ").replace("-", " "))) or not words <= words_of(said):
        raise Unfounded("entity_not_in_message")
    named = {f.entity for f in known if f.key == "name" and not f.negated and normalise(f.value) == normalise(own)}
    return named.pop() if len(named) == 1 and named != {""} else own


def _relation(word: str) -> str:
    if word in CHINESE.tables["relations"]:
        return word
    return _CHINESE_RELATIONS.get(word) or ENGLISH["relation"].canonical(word) or ""


def _relations_in(text: str) -> set[str]:
    words = [*re.findall(r"[a-z]+(?:-[a-z]+)*", normalise(text)), *_CHINESE_RELATION.findall(text)]
    return {relation for word in words if (relation := _relation(word))}


def _is_about_another(clause: str) -> bool:
    if has_cue("speaker", clause):
        return False
    relative = _OWN_RELATIVE.match(normalise(clause))
    if relative and _relation(relative[1] or relative[2]):
        return "我" not in clause[relative.end() :]
    return has_cue("third_person", clause) and "我" not in clause
