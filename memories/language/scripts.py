def is_chinese(text: str) -> bool:
    """Whether labels beside this text should be Chinese. Chinese borrows Latin words freely."""
    characters = sum("\u4e00" <= character <= "\u9fff" for character in text)
    letters = sum(character.isascii() and character.isalpha() for character in text)
    return characters > 0 and characters * 6 >= letters
