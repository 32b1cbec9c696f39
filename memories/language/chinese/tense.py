"""Whether a clause speaks of now."""

from memories.language.chinese.claims import Context
from memories.language.chinese.frames import Frame
from memories.language.chinese.vocabulary import entries, has, opening, whole
from memories.language.chinese.words import DATE, SIMPLIFIED
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import tokenize


def tense(frame: Frame, lead: Tokens, context: Context, *, change: bool) -> str:
    """Nothing for the present; else past, future or passing. A change that has happened still holds."""
    period = context.period(lead, past=frame.done or has("since", lead))
    if period and _is_recurring(lead):
        period = None
    if is_intended(lead) or (period and period.first > context.today):
        return "future"
    if change or has("since", [*lead, *frame.predicate[:2]]):
        return ""
    if is_past(lead, inherited=context.past and not frame.done):
        return "past"
    if period and not frame.done:
        return "past" if period.last < context.today else "passing" if (period.last - period.first).days < 32 else ""
    return "passing" if has("for_now", lead) else ""


def is_intended(lead: Tokens) -> bool:
    """The 要 of 主要 is no intention."""
    return has("intention", [t for at, t in enumerate(lead) if not (at and lead[at - 1].norm + t.norm == "主要")])


def is_past(lead: Tokens, *, inherited: bool) -> bool:
    """The later of 以前 and 现在 decides; with neither, the clause before does."""
    marks = [(entry[0].start, name == "past") for name in ("now", "past") for entry in entries(name, lead)]
    return max(marks)[1] if marks else inherited


def hedge(lead: Tokens, context: Context) -> str:
    return next((context.text(entry) for entry in entries("hedge", lead)), "")


def _is_recurring(lead: Tokens) -> bool:
    """A bare 周末 or 周三 with no plan in sight means every week."""
    dates = [tokenize(token.text.translate(SIMPLIFIED)) for token in lead if token.norm == DATE]
    return not is_intended(lead) and all(whole("weekday", d) or opening("frequency", d) for d in dates)
