"""A small, language-neutral engine for reading facts out of chat. A language supplies data and a `Language`.

    masking     finds quotes, code, pasted blocks and redactions; each becomes one opaque token
    tokens      words with character offsets; a Chinese character is a token of its own
    sentences   splits a message's tokens into sentences
    lexicon     named classes of words and phrases, each entry with a canonical form
    notation    parses the pattern notation, which it also describes
    requirements  finds the words that a pattern cannot match without
    patterns    matches a pattern against tokens, in time linear in their number
    rules       loads a directory of TOML files as one `Grammar`
    language    the `Language` protocol, and the `Discourse` that a language reads a sentence in

A grammar's TOML files may hold any of these:

    [lexicon]
    filler = ["btw", "by the way", "对了"]       # an entry may span tokens
    relation = { mother = ["mom", "mum"] }      # canonical form = its wordings

    [patterns]
    place = "(!<filler> <word>)+4"              # used elsewhere as $place

    [[rule]]                                    # tried in order of file name, then of appearance
    group = "fact"
    pattern = "[my who=<relation>] lives in value=$place"   # or a list of alternatives
    key = "home"                                # any other field is the language's own, in `rule.fields`

    [tables.anything]                           # plain data, in `grammar.tables["anything"]`
"""
