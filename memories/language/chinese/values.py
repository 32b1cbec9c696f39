"""Whether a stretch of a clause can be the value of a key. The rules are loose, so precision is decided here."""

import re
from collections.abc import Callable
from dataclasses import replace

from memories.language.chinese.numerals import read_number
from memories.language.chinese.shapes import shape
from memories.language.chinese.vocabulary import GRAMMAR, canonical, closing, entries, has, opening, prefix
from memories.language.chinese.words import DATE, plain, words
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import tokenize

PERSONS = set("我你您他她它咱俺这那")
NAME_MARKS = set("·-_./#、()《》")
NOUN_TAGS = ("n", "vn", "eng", "j", "l", "i", "x", "an", "b")
PROPER_TAGS = ("nr", "ns", "nt", "nz", "eng")


def is_phrase(tokens: Tokens) -> bool:
    """Short, self-contained and not a clause of its own."""
    text = plain(tokens)
    if (
        not tokens
        or (text.startswith(("的", "地", "得")) and words(tokens)[0].text in "的地得")
        or canonical("vague", tokens)
    ):
        return False
    if any(t.norm in PERSONS or (t.kind == "mark" and t.norm not in {*NAME_MARKS, DATE}) for t in tokens):
        return False
    if all(token.kind == "mark" for token in tokens) or has("question_word", tokens) or prefix("ordinal", tokens):
        return False
    if closing("option", tokens) or canonical("city", tokens):
        return True
    found = words(tokens[:-1] if len(tokens) > 1 and tokens[-1].norm == "会" else tokens)
    return not any(word.text in GRAMMAR.lexicon["clause_word"] or word.tag == "y" for word in found)


def is_name_of_something(tokens: Tokens) -> bool:
    """Names of firms and places are often made of verbs (字节跳动), so only grammar words rule one out."""
    if canonical("city", tokens):
        return True
    if not is_phrase(tokens) or tokens[0].norm == DATE:
        return False
    found = words(tokens)
    return found[0].text not in ("在", "到", "去", "有", "从", "对", "跟", "和", "用", "好", "个") and not (
        found[-1].text in ("的", "在", "有", "好", "去", "来", "找")
        or any(w.tag in ("d", "c") and w.text[1:] for w in found)
    )


def is_abstract(tokens: Tokens) -> bool:
    """A one-character entry counts only as a word of its own: 心 is abstract, 中心 is not."""
    return len(closing("abstract", tokens)) > 1 or words(tokens)[-1].text in GRAMMAR.lexicon["abstract"]


def is_noun(tokens: Tokens) -> bool:
    if not is_name_of_something(tokens) or is_abstract(tokens):
        return False
    found = words(tokens)
    return len(tokens) <= 2 or (found[-1].tag.startswith(NOUN_TAGS) or len(found) == 1 or len(tokens) <= 4)


def is_strict_noun(tokens: Tokens) -> bool:
    return is_noun(tokens) and "的" not in plain(tokens) and words(tokens)[-1].tag.startswith(NOUN_TAGS)


def is_literal(tokens: Tokens) -> bool:
    """Holds a number, a date, a Latin word or a quotation."""
    return any(token.kind in ("word", "number", "quote", "code") or token.norm == DATE for token in tokens)


def is_concrete(tokens: Tokens) -> bool:
    if is_literal(tokens):
        return is_time(tokens) or (len(tokens) <= 16 and is_phrase([t for t in tokens if t.kind != "mark"]))
    return len(tokens) <= 12 and is_name_of_something(tokens)


def is_proper(tokens: Tokens) -> bool:
    return is_concrete(tokens) and (is_literal(tokens) or all(w.tag.startswith(PROPER_TAGS) for w in words(tokens)))


def is_city(tokens: Tokens) -> bool:
    """A town or anything larger, and nothing else."""
    if not is_name_of_something(tokens) or canonical("not_a_place", tokens) or has("company", tokens):
        return False
    return bool(canonical("city", tokens)) or all(
        word.tag == "ns" or word.text in GRAMMAR.lexicon["city"] or word.text in GRAMMAR.lexicon["region_ending"]
        for word in words(tokens)
    )


def is_place(tokens: Tokens) -> bool:
    if canonical("city", tokens):
        return True
    if not is_name_of_something(tokens) or (len(tokens) < 2 and tokens[0].kind == "han"):
        return False
    vague = closing("not_a_place", tokens)
    if len(vague) > 1 or len(vague) == len(tokens) or (tokens[-1].norm == "家" and has("relation", tokens)):
        return False
    found = words(tokens)
    if opening("city", tokens) or closing("locality", tokens) or closing("region_ending", tokens):
        return not any(word.tag == "v" and word.text[1:] for word in found[1:]) or is_literal(tokens)
    return any(word.tag.startswith(PROPER_TAGS) for word in found) and not any(w.tag in ("v", "f", "uj") for w in found)


def is_address(tokens: Tokens) -> bool:
    return is_concrete(tokens) or (len(tokens) <= 40 and is_place(tokens))


def is_employer(tokens: Tokens) -> bool:
    return (
        is_name_of_something(tokens)
        and len(tokens) <= 20
        and not canonical("not_an_employer", tokens)
        and (is_company(tokens) or (len(plain(tokens)) > 1 and words(tokens)[-1].tag not in ("f", "s", "t", "m", "ad")))
    )


def is_company(tokens: Tokens) -> bool:
    """Recognisably a firm, with no verb such as 工作 to say so."""
    named = canonical("company", tokens) or closing("company", tokens) or canonical("odd_name", tokens[0].text)
    ending = closing("organisation", tokens)
    return is_name_of_something(tokens) and bool(named or (ending and len(tokens) - len(ending) > 1))


def is_school(tokens: Tokens) -> bool:
    faculty = closing("faculty", tokens) and any(entry[1:] for entry in entries("school", tokens))
    return is_name_of_something(tokens) and len(tokens) > 1 and bool(faculty or closing("school", tokens))


def is_occupation(tokens: Tokens) -> bool:
    if (
        not is_phrase(tokens)
        or not is_name_of_something(tokens[len(opening("trade_prefix", tokens)) :])
        or closing("not_an_occupation", tokens)
        or "的" in plain(tokens)
    ):
        return False
    if canonical("surname", tokens[:1]) and canonical("title", tokens[1:]):
        return False
    return len(plain(tokens)) > 1 and len(tokens) <= 12 and bool(closing("occupation", tokens))


def is_job_title(tokens: Tokens) -> bool:
    """An occupation with no verb to say so, and none inside it."""
    return is_occupation(tokens) and not any(word.tag in ("v", "t", "p") for word in words(tokens)[:-1])


def is_name(tokens: Tokens) -> bool:
    if not is_phrase(tokens) or canonical("not_a_name", tokens) or (has("relation", tokens) and len(tokens) < 3):
        return False
    if all(token.kind in ("word", "quote") for token in tokens):
        return len(tokens) <= 3
    found = words(tokens)
    if opening("surname", tokens) and len(tokens) <= 5 and len(closing("title", tokens[1:])) > 1:
        return True
    if opening("surname", tokens) or opening("name_prefix", tokens) or found[0].tag.startswith("nr"):
        return 2 <= len(tokens) <= 4 and not closing("not_a_name", tokens)
    return 2 <= len(tokens) <= 3 and not any(word.tag in ("m", "q", "p", "r", "d") for word in found[:1] if found[1:])


def is_full_name(tokens: Tokens) -> bool:
    """Recognisably a person's name, with no verb such as 叫 to say so."""
    if not 2 <= len(tokens) <= 4 or not (opening("surname", tokens) or opening("name_prefix", tokens)):
        return False
    if canonical("surname", tokens[:1]) and canonical("title", tokens[1:]):
        return True
    if not is_name(tokens) or tokens[-1].norm in "人的座":
        return False
    if opening("name_prefix", tokens):
        return len(tokens) == 2 and bool(canonical("surname", tokens[1:]))
    return bool(opening("surname", tokens)) and (
        words(tokens)[0].tag.startswith("nr") or (len(tokens) == 3 and words(tokens)[0].tag == "i")
    )


def is_number(tokens: Tokens) -> bool:
    counted = any(character.isdecimal() for character in plain(tokens)) or prefix("count", tokens)
    return bool(counted) and len(tokens) <= 10 and is_phrase([token for token in tokens if token.kind != "mark"])


def is_time(tokens: Tokens) -> bool:
    timed = (
        any(token.norm == DATE for token in tokens)
        or shape(plain(tokens)) == "time"
        or GRAMMAR.pattern("time_of_day").search(tokens)
    )
    return (
        bool(timed)
        and len(tokens) <= 14
        and not any(word.text in GRAMMAR.lexicon["clause_word"] for word in words(tokens))
    )


def product_kinds(tokens: Tokens) -> list[str]:
    """The keys of the products that the tokens name. iPhone15 is an iPhone."""
    stems = [replace(token, norm=re.split(r"\d", token.norm)[0] or token.norm) for token in tokens]
    return [canonical("product", entry) for entry in entries("product", tokens) or entries("product", stems)]


def is_model(tokens: Tokens) -> bool:
    """Makers name their models freely (海豹, 朗逸), so any short noun will do."""
    short = (
        1 < len(tokens) <= 4
        and is_noun(tokens)
        and tokens[-1].norm not in "的色"
        and not opening("now", tokens)[1:]
        and not (opening("degree", tokens) or (words(tokens)[0].tag == "a" and not words(tokens)[1:]))
    )
    return is_concrete(tokens) and bool(product_kinds(tokens) or is_proper(tokens) or short)


def is_medicine(tokens: Tokens) -> bool:
    return len(plain(tokens)) > 1 and is_noun(tokens) and bool(closing("medicine", tokenize(plain(tokens))))


def is_tool(tokens: Tokens) -> bool:
    return is_noun(tokens) and "@" not in plain(tokens) and (tokens[0].kind == "word" or has("product", tokens))


def is_routine(tokens: Tokens) -> bool:
    """A verb and a definite object, with nothing that points into the conversation."""
    verb = prefix("habit_verb", tokens)
    if not verb or not is_phrase(tokens) or len(tokens) > 14 or not (rest := tokens[verb.end :]):
        return False
    nominal = words(rest)[-1].tag.startswith((*NOUN_TAGS, "q")) or closing("activity", rest) or has("option", rest)
    return len(plain(rest)) > 1 and bool(nominal) and not is_abstract(rest) and not canonical("vague", rest)


def is_age(tokens: Tokens) -> bool:
    return 0 < (read_number(plain(tokens).removesuffix("岁")) or 0) < 120


def _ends_in(word_class: str, *, unless: str = "vague") -> Callable[[Tokens], bool]:
    return lambda tokens: is_phrase(tokens) and bool(closing(word_class, tokens)) and not canonical(unless, tokens)


CHECKS: dict[str, Callable[[Tokens], bool]] = {
    "address": is_address,
    "age": is_age,
    "allergen": lambda tokens: is_noun(tokens) and not canonical("not_an_allergen", tokens),
    "city": is_city,
    "company": is_company,
    "concrete": is_concrete,
    "condition": _ends_in("condition", unless="not_a_condition"),
    "email": lambda tokens: len(tokens) == 1 and "@" in tokens[0].text,
    "employer": is_employer,
    "full_name": is_full_name,
    "habit": lambda tokens: has("activity", tokens) and not any(token.norm in PERSONS for token in tokens),
    "language": lambda tokens: bool(canonical("language", tokens)),
    "medicine": is_medicine,
    "name": is_name,
    "model": is_model,
    "named_condition": lambda tokens: len(tokens) > 1 and bool(canonical("condition", tokens)),
    "noun": is_noun,
    "number": is_number,
    "occupation": is_occupation,
    "aim": lambda tokens: (
        len(tokens) <= 20 and not any(t.norm in PERSONS or t.kind == "redacted" for t in tokens) and len(tokens) > 1
    ),
    "job_title": is_job_title,
    "pet": _ends_in("pet"),
    "phrase": lambda tokens: is_phrase(tokens) and len(tokens) <= 16 and not opening("not", tokens),
    "project": lambda tokens: is_phrase(tokens) and bool(closing("product_of_work", tokens)) and len(tokens) > 3,
    "place": is_place,
    "possession": lambda tokens: is_noun(tokens) and bool(closing("possession", tokens) or has("product", tokens)),
    "product": lambda tokens: is_concrete(tokens) and bool(product_kinds(tokens)),
    "routine": is_routine,
    "school": is_school,
    "state": lambda tokens: len(tokens) <= 8 and not opening("degree", tokens),
    "text": lambda tokens: True,
    "time": is_time,
    "tool": is_tool,
}


def fits(key: str, tokens: Tokens, check: str = "") -> bool:
    """`check` names a stricter test than the key's own."""
    default = "model" if key in GRAMMAR.tables["products"] else "concrete"
    return bool(tokens) and CHECKS[check or GRAMMAR.tables["checks"].get(key, default)](tokens)


def list_items(tokens: Tokens) -> list[Tokens]:
    """茶、咖啡和可乐 as three items. A joiner inside a word (和牛, 跟团) joins nothing."""
    joiners = {word.start: word.text for word in words(tokens) if prefix("and", tokens, word.start)}
    items, start = [], 0
    for at, word in joiners.items():
        joiner = prefix("and", tokens, at)
        if joiner and at > start and len(word) <= joiner.end - at and not opening("companion", tokens, joiner.end):
            items.append(tokens[start:at])
            start = joiner.end
    return [*items, tokens[start:]]
