"""What the speaker asks of the assistant for good: how to answer, and what to forget."""

from memories.language.chinese.claims import Claim, Context, Parse
from memories.language.chinese.frames import Clause, frames, trim
from memories.language.chinese.statements import read_statement
from memories.language.chinese.subjects import relative, speaker
from memories.language.chinese.values import is_phrase
from memories.language.chinese.vocabulary import GRAMMAR, canonical, entries, has, matching, prefix, whole
from memories.language.extraction import Forget, Span
from memories.language.grammar.patterns import Match, Tokens

MAX_TOKENS = 40


def read_instruction(clause: Clause, context: Context, *, standing: bool) -> Parse | None:
    """`standing` is set if an earlier clause of the sentence already said 以后."""
    tokens = clause.body
    opener = prefix("instruction_opener", tokens)
    order = tokens[opener.end :] if opener else tokens
    if (
        not order
        or len(tokens) > MAX_TOKENS
        or (has("one_off", tokens) and not prefix("from_now_on", tokens))
        or prefix("not_an_order", order)
    ):
        return None
    lasting = standing or has("standing", tokens) or context.discourse.statement
    general = whole("general_order", order)
    if not (general or (lasting and (has("reply", order) or whole("manner", order)))):
        return None
    if not general and not (prefix("order_start", order) or has("brief", order) or has("language", order)):
        return None
    subject = speaker(context.sentence.turn.name)
    said = context.text(order).replace("请", "", 1) if general else context.text(order)
    claims = [
        Claim(
            subject,
            key,
            value,
            clause.evidence,
            words=f"希望助手{said}" if not whole("manner", order) else f"希望助手回答{said}",
        )
        for key, value in _settings(order, context)[:1] or [("instruction", said)]
    ]
    return Parse(tuple(claims))


def _settings(order: Tokens, context: Context) -> list[tuple[str, str]]:
    if has("subject_matter", order):
        return []
    found = []
    forbids = GRAMMAR.pattern("prohibition").search(order)
    if (languages := entries("language", order)) and not forbids:
        found.append(
            (
                "answer_language",
                context.text(languages[-1] if len(languages[-1]) > 2 or not languages[1:] else languages[0]),
            )
        )
    if sizes := entries("brief", order) + entries("detailed", order):
        found.append(("answer_length", ("不要" if forbids else "") + context.text(max(sizes, key=len))))
    return found


def read_forget(clause: Clause, context: Context) -> Forget | None:
    for rule, match in matching("forget", clause.body):
        what = trim(match["what"]).body
        about = whole("forgettable", what)
        span = context.sentence.span_of(clause.evidence)
        sure = not rule.fields.get("ambiguous") or has("memory", clause.body)
        if not what or whole("just_said", what):
            spoken = sure or has("saying", what)
            return Forget(span, context.sentence.turn.name) if spoken and _is_order(clause, match) else None
        meant = about and _is_order(clause, match) and (sure or about["mine"])
        if about and meant and (found := _target(about, context, span, sure=sure or bool(about["about"]))):
            return found
    return None


def _is_order(clause: Clause, match: Match) -> bool:
    """忘了带伞 and 我忘记密码了 are lapses, not requests."""
    if not GRAMMAR.pattern("lapse").search(clause.body):
        return True
    polite = prefix("asking", clause.body) or any(token.norm == "吧" for token in clause.tail)
    return bool(
        polite or (prefix("lapse", clause.body) and prefix("mine", match["what"]) and not has("completed", clause.tail))
    )


def _target(about: Match, context: Context, evidence: Span, *, sure: bool) -> Forget | None:
    topic = about["topic"]
    subject = relative(about["kin"], context) if about["kin"] else speaker(context.sentence.turn.name)
    if not topic:
        return Forget(evidence, subject.entity, topic=subject.label) if about["kin"] else None
    key = canonical("attribute", topic) or canonical("forgettable_key", topic)
    key = key or next(
        (
            rule.fields["key"]
            for rule in GRAMMAR.rules("question")
            if rule.pattern.search(topic) and has("question_word", topic)
        ),
        "",
    )
    if key:
        return Forget(evidence, subject.entity, tuple(GRAMMAR.tables["related_keys"].get(key, [key])))
    for frame in frames(trim(topic), context) if sure else ():
        if (parse := read_statement(frame, context)) and parse.claims:
            claim = parse.claims[0]
            return Forget(evidence, subject.entity, (claim.key,), claim.value)
    return Forget(evidence, subject.entity, topic=context.text(topic)) if sure and is_phrase(topic) else None
