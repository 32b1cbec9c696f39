"""Steps for rules whose slot depends on what is already known: tools, preferences, habits, and giving things up."""

from memories.language.english.scene import Fact, Held, Reading, Subject, stems
from memories.language.english.spelling import spell_out
from memories.language.english.templates import list_items, said, share_evidence
from memories.language.english.vocabulary import LEXICON, class_within, finds, fits, starts
from memories.language.english.wording import FRAME_SUFFIX, bare, possessive, retell, stating
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import tokenize

_ENDABLE = {"owns", "uses", "pet", "habit", "consumes", "medication", "diet", "dietary_rule", "studies", "goal"}


def past_state(reading: Reading) -> list[Fact]:
    """ "I used to be vegan" adds nothing, but it ends the diet if that is still held."""
    tokens = reading.match.tokens
    if topic := class_within("topic_word", tokens[:5]):
        reading.scene.discourse.awaited = (reading.subject.entity, topic)
    if reading.negated or not (tokens[0].norm == "used" or finds("no_more", reading.scene.sentence.tokens)):
        return []
    words = stems(spell_out(tokens))
    held = reading.scene.held(reading.subject.entity)
    return [
        _ending(reading.subject, fact)
        for fact in held
        if (fact.key == topic or (not topic and fact.key in _ENDABLE))
        and stems(fact.value)
        and stems(fact.value) <= words
    ]


def preference(reading: Reading) -> list[Fact]:
    """One of a set of alternatives replaces the others: aisle or window, tabs or spaces."""
    value = reading.match["value"]
    choice = LEXICON["choice"].canonical(value) or class_within("product", value)
    if not choice and len(value) > 1 and not LEXICON["stop"].occurs_in(value):
        choice = value[-1].norm.removesuffix("s")
    if reading.negated or (reading.match.tokens[0].norm == "like" and not reading.clause.old):
        return []
    if fits("person_name", value) and reading.changed and reading.scene.held(reading.subject.entity, "nickname"):
        return [stating(reading.subject, "nickname", bare(value))]
    key = f"preferred_{choice}" if choice else "likes"
    return [
        Fact(reading.subject, key, bare(value), f"prefer {retell(value, reading.scene)}", fields={"kind": "preference"})
    ]


def use(reading: Reading) -> list[Fact]:
    items = list_items(reading.match["value"])
    kinds = [class_within("product", item) for item in items]
    facts = []
    for item, kind in zip(items, kinds, strict=True):
        alongside = kinds.count(kind) > 1 or "also" in reading.clause.marks
        if kind in LEXICON["several_at_once"] and not reading.changed and not reading.clause.hedge:
            alongside = bool(reading.scene.held(reading.subject.entity, kind))
        key = "uses" if alongside else _tool_key(reading, kind)
        if key == "uses" and reading.clause.old and not reading.negated:
            return switch(reading)
        facts.append(_using(reading, key, item))
    share_evidence(facts, items, reading.clause.tokens)
    return facts


def switch(reading: Reading) -> list[Fact]:
    scene, subject, value = reading.scene, reading.subject, reading.match["value"]
    if reading.negated:
        return []
    kind = class_within("product", value)
    before = _replaced(reading, kind)
    if before and not before.multi:
        tool = before.key.partition("_for_")[0] in (kind, "tool") or class_within("product", tokenize(before.value))
        if before.key.startswith("preferred_"):
            return [Fact(subject, before.key, bare(value), f"prefer {bare(value)}", fields={"kind": "preference"})]
        return [_using(reading, before.key, value) if tool else stating(subject, before.key, bare(value))]
    if before and before.key != "uses":
        return [_ending(subject, before), stating(subject, before.key, bare(value))]
    if len(studies := scene.held(subject.entity, "studies")) == 1 and class_within("school_subject", value):
        return [_ending(subject, studies[0]), stating(subject, "studies", bare(value))]
    kind = kind or class_within("product", reading.old)
    if not (kind or before or value[-1].text.istitle()) or not (kind or finds("tool_change", reading.match.tokens)):
        return []
    ended = [_ending(subject, before)] if before else []
    scene.discourse.topic = "uses"
    return [*ended, _using(reading, _tool_key(reading, kind), value)]


def _replaced(reading: Reading, kind: str) -> Held | None:
    scene, entity = reading.scene, reading.subject.entity
    if reading.old:
        named = [fact for fact in scene.held(entity, bare(reading.old).lower().replace(" ", "_")) if not fact.multi]
        return next((fact for fact in [*scene.holding(bare(reading.old), entity), *named] if fact.key != "event"), None)
    held = scene.held(entity)
    if reading.match["purpose"]:
        return next((fact for fact in held if fact.key == _tool_key(reading, kind)), None)
    if kind:
        alike = [fact for fact in held if fact.key.partition("_for_")[0] == kind]
        return alike[0] if len(alike) == 1 else None
    choice = LEXICON["choice"].canonical(reading.match["value"])
    alike = [f for f in held if choice and f.key != "likes" and LEXICON["choice"].canonical(f.value) == choice]
    tools = alike or [f for f in held if f.key == "uses" or f.key.startswith("tool_for_")]
    return tools[0] if len(tools) == 1 or (tools and scene.discourse.topic == tools[0].key) else None


def _tool_key(reading: Reading, kind: str) -> str:
    purpose = "_".join(token.norm for token in reading.match["purpose"])
    if not purpose or LEXICON["attribute"].canonical(reading.match["purpose"]) == kind:
        return kind or "uses"
    known = (f.key for f in reading.scene.held(reading.subject.entity) if f.key.endswith(f"_for_{purpose}"))
    if reading.changed or reading.rule.fields["then"] == "switch":
        return next(known, kind or f"tool_for_{purpose}")
    return f"{kind}_for_{purpose}" if kind and purpose in LEXICON["setting"] else kind or f"tool_for_{purpose}"


def _using(reading: Reading, key: str, value: Tokens) -> Fact:
    purpose = spell_out(reading.match["purpose"]) or key.partition("_for_")[2].replace("_", " ")
    say = f"{'drive' if key == 'car' else 'use'} {retell(value, reading.scene)}" + f" for {purpose}" * bool(purpose)
    return Fact(reading.subject, key, bare(value), say, negated=reading.negated)


def end(reading: Reading) -> list[Fact]:
    """ "I sold the kayak", "I quit smoking", "I stopped taking metformin"."""
    subject, value = reading.subject, reading.match["value"]
    if reading.negated and "negated" not in reading.rule.fields.get("needs", ()):
        return []
    key = reading.rule.fields.get("key", "")
    if doing := starts("doing", value):
        key, value = class_within("topic_word", value[:1]), value[doing.end :]
    value = [token for token in value if token.kind != "time"]
    words = stems(bare(value))
    held = [
        fact
        for fact in reading.scene.held(subject.entity)
        if words and (words <= stems(fact.key.replace("_", " ")) or words <= stems(fact.value)) and _can_end(fact, key)
    ]
    if held:
        return [_ending(subject, fact) for fact in held]
    if not key and starts("pastime", value):
        return [stating(subject, "habit", _in_base_form(value), negated=True)]
    if not key and starts("consumable", value):
        key = "consumes"
    return [_ending_value(subject, key, bare(value))] if key in _ENDABLE and value else []


def _can_end(fact: Held, key: str) -> bool:
    tool = bool(class_within("product", tokenize(fact.value))) and fact.key not in ("likes", "event", "employer")
    if key == "owns":
        return fact.key in ("owns", "pet", "uses", "car") or tool
    return (
        fact.key in _ENDABLE
        or tool
        or fact.key.endswith(("_schedule", FRAME_SUFFIX, "commute"))
        or "tool_for_" in fact.key
    )


def _ending(subject: Subject, fact: Held) -> Fact:
    if fact.key.endswith("_schedule"):
        return Fact(
            subject, fact.key, "", fact.key.removesuffix("_schedule").replace("_", " "), negated=True, ended=True
        )
    return _ending_value(subject, fact.key, fact.value)


def _ending_value(subject: Subject, key: str, value: str) -> Fact:
    fact = stating(subject, key, value, negated=True)
    if fact.whole and key != "commute":
        verb = {"consumes": "have", "dietary_rule": "is", "goal": "aim to"}.get(key, "use")
        return Fact(subject, key, value, f"{verb} {value}", negated=True, ended=True)
    return fact


def _in_base_form(tokens: Tokens) -> str:
    verb = LEXICON["verb_ing"].canonical(tokens[:1])
    return f"{verb} {spell_out(tokens[1:])}".strip() if verb else f"do {spell_out(tokens)}"


def new_habit(reading: Reading) -> list[Fact]:
    if reading.negated:
        return []
    habit = _in_base_form([token for token in reading.match["value"] if token.kind != "time"])
    return [Fact(reading.subject, "habit", habit, said(reading))]


def schedule(reading: Reading) -> list[Fact]:
    """A practice has one schedule, so that "on Thursdays now" replaces "on Mondays"."""
    activity, times = reading.match["value"], reading.match["schedule"]
    if "also" in reading.clause.marks or reading.negated:
        return [Fact(reading.subject, "habit", spell_out([*activity, *times]), said(reading), negated=reading.negated)]
    if len(activity) > 1 and activity[0].norm == "go" and LEXICON["verb_ing"].canonical(activity[1:2]):
        words = _in_base_form(activity[1:]).lower().split()
    else:
        words = [token.norm for token in activity if token.norm not in LEXICON["determiner"]]
    amount = next((activity[at:] for at, token in enumerate(activity) if token.text[0].isdigit()), [])
    words = words[: len(words) - len(amount)] or words
    key = f"{'_'.join(words)}_schedule".replace("get_up", "wake_up").replace("is_up", "wake_up")
    return [Fact(reading.subject, key, spell_out([*amount, *times]), said(reading))]


def eats_again(reading: Reading) -> list[Fact]:
    """Eating meat or fish ends a diet that rules it out."""
    first = reading.match["value"]
    allowed = ("pescatarian", "pescetarian") if class_within("seafood", first) else ()
    diets = [f for f in reading.scene.held(reading.subject.entity, "diet") if f.value.lower() in LEXICON["meatless"]]
    if reading.negated or not diets or diets[0].value.lower() in allowed or reading.clause.hedge:
        return []
    return [Fact(reading.subject, "diet", f"eats {bare(first)}", f"eat {bare(first)}")]


def dose(reading: Reading) -> list[Fact]:
    drug, amount = bare(reading.match["value"]), bare(reading.match["dose"])
    facts = [stating(reading.subject, "medication", drug, negated=reading.negated)]
    facts[0].part = reading.match["value"]
    if not reading.negated:
        sentence = f"{possessive(reading.subject, drug)} dose is {amount}"
        entity = f"{reading.subject.entity}/{drug.lower()}".lstrip("/")
        facts.append(Fact(Subject(entity, drug), "dose", amount, sentence, whole=True))
    return facts
