"""Reads facts out of English chat. The words and rules are in `data/`.

The fields of a rule are listed at the top of `data/rules/1_identity.toml`.

A sentence is respelled (`spelling`) and cut into `clauses`. Each clause is tried as a request (`requests`), as a person
and a predicate (`people`, `predicates`), as an attribute of something (`things`), and as a bare new value
(`corrections`). Failing those, it may still change a known slot (`updates`, `mentions`), or be a statement
in open wording (`descriptions`, `practices`). `wording` turns what was found into a sentence that stands alone.
"""

from memories.language.english.reader import English

LANGUAGE = English()
