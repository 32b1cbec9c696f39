"""Whole numbers written in Chinese numerals, in digits, or in both."""

DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "俩": 2}
UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}


def read_number(text: str) -> int | None:
    """The value of 三十五, 两百五, 二〇二六, 3万 or 12; None for anything else."""
    digits = [int(character) if character.isdecimal() else DIGITS.get(character) for character in text]
    if not text or any(digit is None and character not in UNITS for digit, character in zip(digits, text, strict=True)):
        return None
    total = pending = 0
    for digit, character in zip(digits, text, strict=True):
        if digit is not None:
            pending = pending * 10 + digit
        elif character == "万":
            total, pending = (total + pending or 1) * UNITS[character], 0
        else:
            total, pending = total + (pending or 1) * UNITS[character], 0
    if len(text) > 2 and text[-2] in UNITS:
        pending *= UNITS[text[-2]] // 10  # 两百五 leaves its last unit unsaid
    return total + pending
