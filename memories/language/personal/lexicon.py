"""The word lists in `lexicon.toml`, as regular expressions."""

import re
import tomllib
from itertools import groupby
from pathlib import Path

LISTS: dict[str, str] = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))


def words(name: str) -> list[str]:
    return sorted({word.strip() for word in re.split(r"[,\n]", LISTS[name])} - {""})


def any_of(name: str) -> str:
    """The longest entry that is there. English ones match whole words only."""
    latin = [word for word in words(name) if word.isascii()]
    han = [word for word in words(name) if not word.isascii()]
    choices = [rf"(?<![a-z]){_tree(latin)}(?![a-z])"] if latin else []
    return f"(?:{'|'.join([_tree(han), *choices] if han else choices)})"


def _tree(endings: list[str]) -> str:
    """Entries share their beginnings, so a long list costs little more than a short one."""
    if endings == [""]:
        return ""
    branches = [
        re.escape(first) + _tree([ending[1:] for ending in group])
        for first, group in groupby(filter(None, endings), key=lambda ending: ending[0])
    ]
    if "" in endings:
        return f"(?:{'|'.join(branches)})?"
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
