"""Whether one sentence is another with a few harmless words more."""

import re

from memories.language.values import normal_sentence

_UNIT = re.compile(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+")
# A word that can turn, limit or date a sentence is never harmless.
_TELLING = frozenset(
    normal_sentence(
        "not no never nor t cannot without hardly rarely seldom sometimes usually often maybe might may if unless but "
        "except only former formerly used ex was were will would want plan almost stopped quit until before after "
        "不 没 无 非 别 未 少 偶 或 可 如 但 除 只 前 曾 想 要 将 戒 零 一 二 两 三 四 五 六 七 八 九 十 百 千 万"
    ).split()
)
_MOST_ADDED = 0.3


def says_all_of(longer: str, shorter: str) -> bool:
    """Only additions count. An embedding cannot be trusted with one changed word: "window" and "aisle" lie close."""
    wanted, added = _UNIT.findall(normal_sentence(shorter)), []
    words, at = _UNIT.findall(normal_sentence(longer)), 0
    for word in words:
        if at < len(wanted) and word == wanted[at]:
            at += 1
        else:
            added.append(word)
    harmless = not any(word in _TELLING or any(character.isdigit() for character in word) for word in added)
    # Words put in front usually name someone else: "Sister keeps bees" is not "Keeps bees".
    return at == len(wanted) > 0 and words[0] == wanted[0] and harmless and len(added) <= _MOST_ADDED * len(words)
