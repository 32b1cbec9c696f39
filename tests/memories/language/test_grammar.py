import tomllib
from pathlib import Path

import pytest

from memories.language import english
from memories.language.english.vocabulary import GRAMMAR
from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.notation import GrammarError
from memories.language.grammar.patterns import Pattern
from memories.language.grammar.tokens import tokenize


def pattern(source):
    kin = WordClass()
    kin.add({"mother": ["mum", "妈", "妈妈"], "friend": ["best friend"]})
    return Pattern(source, {"kin": kin}, {"verb": "lives | works"})


@pytest.mark.parametrize(
    ("source", "text", "captured"),
    [
        ("my x=<kin> $verb", "My best friend works", "best friend"),
        ("我 x=<kin> 住在 _+5", "我妈妈住在西安", "妈 妈"),
        ("x=_~3 _*3", "a b c", "a"),
        ("x=_+3 _*3", "a b c d", "a b c"),
        ("[the] x=(!<kin> <word>) <number>", "port 80", "port"),
        ("x=(!<kin> <word>)", "mum", None),
        ("x=_+2", "a b c", None),
        ("is x=_", "is [redacted]", None),
        ("x=mum", '"mum"', None),
    ],
)
def test_a_pattern_captures_what_it_describes(source, text, captured):
    match = pattern(source).fullmatch(tokenize(text))
    assert (match and " ".join(token.text for token in match["x"])) == captured


def test_an_ambiguous_pattern_visits_each_position_a_bounded_number_of_times():
    class Counted(list):
        reads = 0

        def __getitem__(self, index):
            self.reads += 1
            assert self.reads < 100_000
            return super().__getitem__(index)

    assert pattern("(a | a a | a*2)+30 b").fullmatch(Counted(tokenize("a " * 50))) is None


@pytest.mark.parametrize("source", ["(a | b", "a ]", "<nowhere>", "$nothing", "x="])
def test_a_malformed_pattern_is_refused(source):
    with pytest.raises(GrammarError):
        pattern(source)


def test_tokens_keep_their_offsets():
    text = "Don’t use １０ or a@b.org，住 `x`"
    assert [(text[t.start : t.end], t.norm, t.kind) for t in tokenize(text)] == [
        ("Don’t", "don't", "word"),
        ("use", "use", "word"),
        ("１０", "10", "number"),
        ("or", "or", "word"),
        ("a@b.org", "a@b.org", "word"),
        ("，", ",", "mark"),
        ("住", "住", "han"),
        ("`x`", "", "code"),
    ]


def test_every_english_pattern_compiles():
    for path in Path(english.__file__).parent.rglob("*.toml"):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        assert all(GRAMMAR.pattern(name) for name in data.get("patterns", {}))
        assert all(GRAMMAR.rules(rule.get("group", "fact")) for rule in data.get("rule", []))
