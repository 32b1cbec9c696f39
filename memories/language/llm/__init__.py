"""Extraction with a chat model, which is trusted with nothing.

`prompt` asks, and `claims` reads the reply. `quotes` finds each claim's words in a message, `grounding` checks the
claim against them, with `entities`, `dates` and the word lists of `cues`. `extractor` adds what survives to what the
built-in grammar found.
"""
