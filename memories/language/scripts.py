import re

_HAN, _LATIN = re.compile("[\u4e00-\u9fff]"), re.compile("[A-Za-z]")


def is_chinese(text: str) -> bool:
    """Whether labels beside this text should be Chinese. Chinese borrows Latin words freely."""
    characters = 0 if text.isascii() else len(_HAN.findall(text))
    return characters > 0 and characters * 6 >= len(_LATIN.findall(text))
