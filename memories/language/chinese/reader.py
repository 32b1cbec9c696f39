"""Reads one sentence, clause by clause."""

from dataclasses import replace

from memories.language.chinese.claims import Claim, Context, Parse
from memories.language.chinese.clauses import punctuated, run_ons
from memories.language.chinese.followups import asked_claim, asked_slot, polarity
from memories.language.chinese.frames import Clause, frames, trim
from memories.language.chinese.moods import calls_off, is_joke, is_question, is_task, scope_of, takes_back
from memories.language.chinese.parser import parse
from memories.language.chinese.requests import read_forget, read_instruction
from memories.language.chinese.slots import ENDED_THINGS, settle
from memories.language.chinese.subjects import relative, speaker, thing
from memories.language.chinese.tense import is_past
from memories.language.chinese.vocabulary import canonical, entries, has, opening, prefix, whole
from memories.language.chinese.wording import HEDGED_CONFIDENCE, candidate
from memories.language.chinese.words import prepare, words
from memories.language.extraction import Candidate, Dropped, Extraction
from memories.language.grammar.language import Discourse
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.sentences import Sentence, split_sentences


class Chinese:
    def read(self, sentence: Sentence, discourse: Discourse) -> Extraction:
        return _Reading(sentence, discourse).run()


class _Reading:
    def __init__(self, sentence: Sentence, discourse: Discourse) -> None:
        subject = speaker(sentence.turn.name, said=discourse.statement)
        self.context = Context(sentence, discourse, subject)
        self.context.refresh()
        self.result = Extraction()
        self.standing = False
        # Set by a clause that was not understood, which may have brought up something else with a name.
        self.adrift = False
        self.begun = False
        # The candidates of the clause just read, which an exception may still qualify.
        self.latest: list[Candidate] = []

    def run(self) -> Extraction:
        context = self.context
        pieces = punctuated(prepare(context.sentence))
        if not pieces:
            return self.result
        if has("eye_roll", context.sentence.tokens) or (
            has("joke", context.sentence.tokens) and any(is_joke(trim(piece)) for piece in pieces)
        ):
            self._drop("joke", context.sentence.tokens)
            context.discourse.retracted = all(takes_back(trim(piece)) for piece in pieces)
            return self.result
        context.discourse.called_off = calls_off(pieces[-1])
        self._recall(pieces[0])
        for piece in pieces:
            for tokens in run_ons(piece, self._is_statement):
                asks = "?" in context.sentence.ending and tokens[-1] is pieces[-1][-1]
                if not self._read(tokens, asks=asks):
                    return self.result
        return self.result

    def _recall(self, first: Tokens) -> None:
        """Picks up what the assistant just asked, or what the sentence before left open."""
        context, question = self.context, self.context.discourse.question
        if question:
            context.focus = asked_slot(question, context)
            context.mentioned = context.focus.subject if context.focus and context.focus.subject.relation else None
            if (answer := polarity(first)) is not None:
                self._confirm(question, first, yes=answer)
            return
        start, turn = context.sentence.tokens[0].start, context.sentence.turn
        if not start:
            return
        before = list(split_sentences(replace(turn, text=turn.text[max(0, start - 40) : start]), 0))
        for piece in punctuated(prepare(before[-1]))[-1:] if before and "?" not in before[-1].ending else ():
            clause = trim(piece)
            found = parse(clause, replace(context, sentence=before[-1]))
            context.correcting = has("correction", clause.opener)
            if found and not scope_of(clause):
                context.focus = _left_open(found)
                context.subject = found.subject or context.subject

    def _confirm(self, question: Sentence, answer: Tokens, *, yes: bool) -> None:
        context = self.context
        asking = replace(context, sentence=question, subject=speaker(context.sentence.turn.name), focus=None)
        clause = trim(asked_claim(question))
        found = None if is_question(clause) else parse(clause, asking)
        if not found or found.dropped or (not yes and len(found.claims) != 1):
            return
        context.focus = replace(found.claims[0], value="", change=True) if found.claims and not yes else None
        for claim in found.claims:
            if yes or canonical("deniable", claim.key):
                said = claim.words if yes else f"不{claim.words.lstrip('还也')}" if claim.key == "consumes" else ""
                self._keep(replace(claim, evidence=answer, negated=claim.negated == yes, words=said))

    def _is_statement(self, tokens: Tokens) -> bool:
        clause = trim(tokens)
        if not clause.body:
            return has("correction", clause.opener)
        # The clause before this one has not been read yet, and may be the one that says who is meant.
        context = replace(self.context, subject=self.context.subject and replace(self.context.subject, said=True))
        found = parse(clause, context) or read_instruction(clause, context, standing=self.standing)
        if whole("bare_title", clause.body):
            return False  # 前端 and 我们班主任 are what the rest is about
        return found is not None and bool(found.claims or (found.focus and clause.tail))

    def _read(self, tokens: Tokens, *, asks: bool) -> bool:
        """Whether the rest of the sentence is still the speaker's own claim."""
        context, clause = self.context, trim(tokens)
        context.correcting |= has("correction", clause.opener)
        if not clause.body or self._qualify(tokens, clause):
            return True
        self.latest = []
        first, self.begun = not self.begun, True
        if forget := read_forget(clause, context):
            # Fillers are part of the request: in 算了，刚才那句忘掉吧 they are not what was just said.
            start = context.sentence.tokens[0].start if first else forget.evidence.start
            self.result.forgets.append(replace(forget, evidence=replace(forget.evidence, start=start)))
            return True
        scope = scope_of(clause)
        doubtful = scope or asks or is_question(clause)
        found = None if doubtful else parse(clause, context)
        if (not found or not found.claims) and not scope:
            found = read_instruction(clause, context, standing=self.standing) or found
        if not found and is_task(clause.body):
            context.discourse.muted, scope = True, "task"
        if scope or (doubtful and not found):
            self._drop(scope or "question", tokens)
        elif found:
            self._accept(found, clause)
        elif any(token.kind == "redacted" for token in tokens):
            self._drop("secret", tokens)
        else:
            self._follow(clause)
        return not scope

    def _accept(self, found: Parse, clause: Clause) -> None:
        context = self.context
        context.subject = found.subject or context.subject
        if (focus := context.focus) and focus.key in ("nickname", "english_name") and not has("self", clause.body):
            # In 昵称改了，叫大鲸 it is the nickname that 叫 gives.
            found = replace(
                found, claims=tuple(replace(c, key=focus.key) if c.key == "name" else c for c in found.claims)
            )
        context.focus, context.past = _left_open(found), found.dropped == "past"
        if found.dropped:
            self._drop(found.dropped, clause.evidence)
            return
        for claim in found.claims:
            self.standing |= found.subject is None
            self._keep(claim)
        if self.latest and context.subject and not self.adrift and context.subject.kind == "speaker":
            # One fact about the speaker shows whom the next clause is about: 29岁，程序员.
            context.subject = replace(context.subject, said=context.subject.said or bool(found.subject))
        if context.focus and context.focus.key in ENDED_THINGS:
            # 思域卖了 leaves open the slot that held it.
            emptied = [new for new in self.latest if not new.multi]
            context.focus = replace(context.focus, key=emptied[0].key) if emptied else None
        if found.claims and not self.latest:
            context.focus = found.focus

    def _keep(self, claim: Claim) -> None:
        context = self.context
        if claim.subject.kind == "speaker" and context.mentioned and _describes_a_pet(claim, context):
            claim = replace(claim, subject=context.mentioned)
        if (
            self.adrift
            and claim.subject.kind == "speaker"
            and whole("bare_naming", claim.evidence)
            and claim.key == "name"
        ):
            return
        for settled in settle(claim, context):
            new = candidate(settled, context)
            # 不住北京了，搬到杭州了 is one change, and its memory names only the new home.
            for stale in [old for old in self.result.candidates if _is_overtaken(old, new)]:
                self._replace(stale, None)
            self.result.candidates.append(new)
            context.discourse.earlier.append(new)
            self.latest.append(new)
            if context.subject and settled.subject.relation and settled.subject.relation == context.subject.relation:
                context.subject = settled.subject
        context.refresh()
        kin = entries("pet" if claim.key == "pet" else "relation", claim.evidence)
        if kin and claim.key in ("pet", "family") and not claim.negated:
            context.mentioned = relative(kin[-1], context, indefinite=True)
            context.subject = context.mentioned if claim.key == "family" else context.subject

    def _qualify(self, tokens: Tokens, clause: Clause) -> bool:
        """Adds 不过偶尔也会妥协 to the preference before it."""
        softened = [found for found in self.latest if canonical("qualifiable", found.key)]
        if not softened or not has("exception", tokens) or is_question(clause):
            return False
        if not (opening("contrast", tokens) or opening("exception", tokens) or parse(clause, self.context) is None):
            return False
        if any(token.kind == "redacted" for token in tokens):
            return False
        self.latest = []
        for found in softened:
            evidence = (*found.evidence, self.context.sentence.span_of(tokens))
            content = f"{found.content[:-1]}，{self.context.text(tokens)}。"
            self._replace(
                found, replace(found, content=content, evidence=evidence, hedged=True, confidence=HEDGED_CONFIDENCE)
            )
        return True

    def _follow(self, clause: Clause) -> None:
        """A clause that yields nothing may still change whom, or what time, the next one is about."""
        context = self.context
        frame = next(frames(clause, context), None)
        self.standing |= bool(whole("from_now_on", clause.body))
        if frame:
            context.past = is_past(frame.lead, inherited=context.past)
        if mention := whole("mention", clause.body):
            context.mentioned = thing(mention["thing"], context, change=False, lenient=True)
        self.adrift = True
        if newcomer := whole("newcomer", clause.body):
            context.subject = relative(newcomer["kin"], context)
        elif frame and frame.stated:
            context.subject = frame.subject
        elif (
            frame is None
            or prefix("stranger", frame.predicate)
            or any(w.tag == "nr" for w in words(frame.predicate)[:1])
        ):
            context.subject = None

    def _replace(self, old: Candidate, new: Candidate | None) -> None:
        for found in (self.result.candidates, self.context.discourse.earlier):
            found[:] = [kept for each in found if (kept := new if each is old else each)]

    def _drop(self, reason: str, tokens: Tokens) -> None:
        self.result.dropped.append(Dropped(reason, self.context.sentence.span_of(tokens)))


def _left_open(found: Parse) -> Claim | None:
    """The slot whose new value may follow: one just announced, denied, or spoken of as past."""
    if found.focus or not found.claims:
        return found.focus
    claim = found.claims[0]
    if found.dropped == "past":
        return replace(claim, change=True)
    return (
        replace(claim, value="", negated=False, change=True)
        if claim.negated and not canonical("pursuit", claim.key)
        else None
    )


def _is_overtaken(old: Candidate, new: Candidate) -> bool:
    return (old.entity, old.key) == (new.entity, new.key) and not new.multi and not new.negated


def _describes_a_pet(claim: Claim, context: Context) -> bool:
    """In 我养了一只猫，叫咪咪 the name is the cat's, though the subject was 我."""
    return (
        claim.key in ("name", "age", "breed")
        and not has("self", claim.evidence)
        and bool(context.mentioned and context.mentioned.relation)
    )
