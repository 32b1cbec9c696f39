"""The decision about one new statement, given what its slot already holds. It reads and changes nothing."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from memories.language.values import names_kind_of


class Outcome(StrEnum):
    CREATED = "created"
    CORROBORATED = "corroborated"
    REPLACED = "replaced"
    HISTORICAL = "historical"
    PENDING = "pending"
    REJECTED = "rejected"


class Reason(StrEnum):
    NEW = "new"
    SAID_AGAIN = "said_again"
    REPLAY = "replay"
    LATER_VALUE = "later_value"
    OUTRANKS_LATER_VALUE = "outranks_later_value"
    NEWER_VALUE_STANDS = "newer_value_stands"
    OTHER_VALUE_STANDS = "other_value_stands"
    OVERRULED = "overruled"
    REMOVED = "removed"
    ALREADY_WAITING = "already_waiting"
    LESS_TRUSTED = "less_trusted"
    SAFETY_FACT = "safety_fact"
    NEEDS_APPROVAL = "needs_approval"
    NOT_UNIQUE = "not_unique"
    HOLDS_EMAIL = "holds_email"
    HOLDS_PHONE = "holds_phone"
    HOLDS_HEALTH = "holds_health"


PERSONAL_DATA_REASONS = (Reason.HOLDS_EMAIL, Reason.HOLDS_PHONE, Reason.HOLDS_HEALTH)


@dataclass(frozen=True)
class Claim:
    """A statement or a record, reduced to what decides. `value` is normalised; an empty, negated one denies all."""

    id: UUID
    value: str
    gist: str  # what every wording of the value shares
    trust: int
    said_at: tuple[datetime, ...]  # every time that it is known to have been said
    negated: bool = False
    hedged: bool = False
    safety: bool = False
    overruled_at: datetime | None = None

    @property
    def last_said(self) -> datetime:
        return max(self.said_at)

    def says_the_same(self, other: "Claim") -> bool:
        return (self.gist, self.negated) == (other.gist, other.negated)


@dataclass(frozen=True)
class Slot:
    multi: bool = False
    standing: tuple[Claim, ...] = ()
    pending: tuple[Claim, ...] = ()
    ended: tuple[Claim, ...] = ()  # what once held in the statement's own seat, deleted records too
    removed: Claim | None = None  # the same statement, as of when it was last deleted, rejected or corrected away
    clash: Claim | None = None  # another entity's record with the same value, where values must be unique
    needs_approval: bool = False
    personal_data: Reason | None = None  # what the statement holds that the tenant reviews


@dataclass(frozen=True)
class Decision:
    """`same` is a record that says this already, so no row is added. It displaces or disputes its `rivals`."""

    outcome: Outcome
    reason: Reason
    same: Claim | None = None
    rivals: tuple[Claim, ...] = ()


def decide(new: Claim, slot: Slot) -> Decision:
    decision = _already_settled(new, slot) or _against_standing(new, slot)
    # History is served too, by `as_of`, so a late arrival cannot skip the review.
    if slot.personal_data and decision.outcome == Outcome.HISTORICAL and not decision.same:
        twin = next((old for old in slot.pending if old.says_the_same(new)), None)
        reason = Reason.ALREADY_WAITING if twin else slot.personal_data
        return Decision(Outcome.PENDING, reason, same=twin, rivals=decision.rivals)
    return decision


def rivals_of(new: Claim, standing: tuple[Claim, ...], *, multi: bool) -> tuple[Claim, ...]:
    """The standing records that cannot stay if `new` takes its seat."""
    return tuple(old for old in standing if not multi or old.gist == new.gist or _contradicts(new, old))


def _contradicts(new: Claim, old: Claim) -> bool:
    if new.negated == old.negated:
        return False
    if new.gist == old.gist:
        return True
    if new.negated:
        return not new.value or names_kind_of(new.value, old.value)
    # "I like green tea" is an exception to "I don't like tea"; any allergy ends "I have no allergies".
    return not old.value


def _already_settled(new: Claim, slot: Slot) -> Decision | None:
    if slot.removed and new.last_said <= slot.removed.last_said:
        return Decision(Outcome.REJECTED, Reason.REMOVED, same=slot.removed)
    places = ((slot.standing, Outcome.CORROBORATED), (slot.pending, Outcome.PENDING), (slot.ended, Outcome.HISTORICAL))
    for claims, outcome in places:
        for old in claims:
            if old.says_the_same(new) and new.last_said in old.said_at and new.trust <= old.trust:
                return Decision(outcome, Reason.REPLAY, same=old)
    outranks_all = bool(slot.standing) and all(new.trust > old.trust for old in (*slot.standing, *slot.ended))
    if not outranks_all and any(new.last_said < old.last_said for old in slot.ended):
        return Decision(Outcome.HISTORICAL, Reason.NEWER_VALUE_STANDS)
    for old in slot.standing:
        adds_a_hedge = new.hedged and not old.hedged and new.last_said >= old.last_said and new.trust >= old.trust
        if old.says_the_same(new) and not adds_a_hedge:
            return Decision(Outcome.CORROBORATED, Reason.SAID_AGAIN, same=old)
    return None


def _against_standing(new: Claim, slot: Slot) -> Decision:
    rivals = rivals_of(new, slot.standing, multi=slot.multi)
    for old in rivals:
        if reason := _comes_too_late(new, old):
            return Decision(Outcome.HISTORICAL, reason, rivals=(old,))
    if waiting := _must_wait(new, slot, rivals):
        twin = next((old for old in slot.pending if old.says_the_same(new)), None)
        return Decision(Outcome.PENDING, Reason.ALREADY_WAITING, same=twin) if twin else waiting
    if not rivals:
        return Decision(Outcome.CREATED, Reason.NEW)
    if all(new.last_said >= old.last_said for old in rivals):
        return Decision(Outcome.REPLACED, Reason.LATER_VALUE, rivals=rivals)
    # Had they arrived in order, the less trusted one would be the one waiting.
    return Decision(Outcome.REPLACED, Reason.OUTRANKS_LATER_VALUE, rivals=rivals)


def _comes_too_late(new: Claim, old: Claim) -> Reason | None:
    if old.overruled_at and new.last_said <= old.overruled_at:
        return Reason.OVERRULED
    if new.negated and not old.negated and not _contradicts(new, old):
        return Reason.OTHER_VALUE_STANDS
    if new.last_said < old.last_said and new.trust <= old.trust:
        return Reason.NEWER_VALUE_STANDS
    return None


def _must_wait(new: Claim, slot: Slot, rivals: tuple[Claim, ...]) -> Decision | None:
    for old in rivals:
        if new.trust < old.trust:
            return Decision(Outcome.PENDING, Reason.LESS_TRUSTED, rivals=(old,))
        if old.safety and not old.negated and new.negated:
            return Decision(Outcome.PENDING, Reason.SAFETY_FACT, rivals=(old,))
    if slot.clash:
        return Decision(Outcome.PENDING, Reason.NOT_UNIQUE, rivals=(slot.clash,))
    if slot.personal_data or slot.needs_approval:
        return Decision(Outcome.PENDING, slot.personal_data or Reason.NEEDS_APPROVAL, rivals=rivals[:1])
    return None
