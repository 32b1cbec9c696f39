"""Reads facts out of Chinese chat. The words and rules are in `data/`; the modules are, in the order of their use:

words        tokens in simplified script, with dates made whole, and their parts of speech
clauses      cuts a sentence into clauses, with or without punctuation
moods        tells questions, suppositions and reported speech from claims
requests     standing instructions and requests to forget
frames       parts a clause into subject, adverbs and predicate; `subjects` names the entity
statements   matches the rules about people, and `attributes` those about "the X of Y"; `values` checks each value
particulars  attributes that no lexicon lists, keyed by the speaker's own word
plans        dated events, plans and goals
followups    corrections and short answers, which lean on what was said before
updates      a new value for a known slot, which `mentions` finds and whose value `shapes` compares
slots        fits a claim to what is already known; `habits` finds the habit that a new one replaces
wording      writes the memory's sentence
parser       tries them on a clause, most specific first
reader       runs them over a sentence
"""

from memories.language.chinese.reader import Chinese

LANGUAGE = Chinese()
