"""From what a drill observed to the faults that it shows. A drill passes when there are none."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from statistics import median

SHARED = "shared"
MOST_GROWTH_SHARE = 0.03
MOST_GROWTH_MB = 4.0
FEWEST_SAMPLES = 10

_MARK = re.compile(r"own(\d+)x([a-z]+\d*)", re.IGNORECASE)
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ERROR = re.compile(r"^.*\b(?:ERROR|CRITICAL)\b.*$", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What one write left in the database."""

    messages: int = 0
    passages: int = 0
    jobs: int = 0
    completed_jobs: int = 0
    memories: int = 0
    corroborations: int = 0
    message_events: int = 0
    memory_events: int = 0


OF_A_FACT = Effects(jobs=1, completed_jobs=1, memories=1, memory_events=1)
OF_A_MESSAGE = Effects(messages=1, passages=1, jobs=1, completed_jobs=1, memories=1, message_events=1, memory_events=1)


def not_exactly_once(acknowledged: Mapping[str, Effects], found: Mapping[str, Effects]) -> list[str]:
    """Both are keyed by the write's name. `acknowledged` says what each should have left."""
    if not acknowledged:
        return ["No write was acknowledged."]
    wrong = defaultdict(list)
    for name, expected in acknowledged.items():
        for field in fields(Effects):
            has, wants = getattr(found.get(name, Effects()), field.name), getattr(expected, field.name)
            if has != wants:
                wrong[f"{has} {field.name} instead of {wants}"].append(name)
    return [f"{len(names)} acknowledged writes left {what}, such as {names[0]}." for what, names in wrong.items()]


def mark(tenant: int, owner: str) -> str:
    """A word that says whose text it is in."""
    return f"own{tenant}x{owner}"


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """One request, of a tenant about one owner, and what matters of its reply."""

    action: str
    tenant: int
    owner: str
    allowed: Collection[int]
    status: int  # 0 if no reply came
    seconds: float
    marks: frozenset[tuple[int, str]]
    ids: frozenset[str]
    excerpt: str


def marks_in(text: str) -> frozenset[tuple[int, str]]:
    return frozenset((int(tenant), owner.lower()) for tenant, owner in _MARK.findall(text))


def ids_in(text: str) -> frozenset[str]:
    return frozenset(_ID.findall(text))


def bad_statuses(exchanges: Iterable[Exchange]) -> list[str]:
    bad = defaultdict(list)
    for each in exchanges:
        if each.status not in each.allowed:
            bad[each.action, each.status].append(each.excerpt)
    return [
        f"{action} answered {status or 'nothing'} {len(excerpts)} times: {excerpts[0]}"
        for (action, status), excerpts in bad.items()
    ]


def foreign_rows(exchanges: Sequence[Exchange]) -> list[str]:
    if not any(each.marks for each in exchanges):
        return ["No reply held any marked text, so a foreign row would have gone unseen."]
    leaks: Counter[str] = Counter()
    tenants_shown = defaultdict(set)
    for each in exchanges:
        if each.marks - {(each.tenant, each.owner), (each.tenant, SHARED)}:
            leaks[each.action] += 1
        for row in each.ids:
            tenants_shown[row].add(each.tenant)
    faults = [f"{count} replies to {action} held another owner's text." for action, count in leaks.items()]
    if crossed := [row for row, tenants in tenants_shown.items() if len(tenants) > 1]:
        faults.append(f"{len(crossed)} ids were shown to more than one tenant, such as {crossed[0]}.")
    return faults


def never_succeeded(exchanges: Iterable[Exchange], actions: Iterable[str]) -> list[str]:
    succeeded = {each.action for each in exchanges if 200 <= each.status < 300}
    return [f"No {action} succeeded, so the drill did not try it." for action in actions if action not in succeeded]


def unless_zero(counts: Mapping[str, int]) -> list[str]:
    return [f"{what}: {count}." for what, count in counts.items() if count]


def logged_errors(log: str) -> list[str]:
    """A sweep or a job that fails and is tried again shows nowhere else."""
    first = _ERROR.search(log)
    return [f"The product logged errors. The first:\n{log[first.start() :][:6000]}"] if first else []


def growth(samples: Sequence[tuple[float, float]]) -> float:
    """Megabytes gained from the first (time, megabytes) to the last, by the Theil-Sen slope, which ignores spikes."""
    slope = median((b[1] - a[1]) / (b[0] - a[0]) for a, b in combinations(samples, 2))
    return slope * (samples[-1][0] - samples[0][0])


def not_flat(name: str, samples: Sequence[tuple[float, float]]) -> list[str]:
    if len(samples) < FEWEST_SAMPLES:
        return [f"{len(samples)} samples of {name} are too few to show a trend."]
    allowed = max(MOST_GROWTH_MB, MOST_GROWTH_SHARE * median(size for _, size in samples))
    grown = growth(samples)
    return [f"{name} grew by {grown:.1f} MB after warming up; {allowed:.1f} are allowed."] if grown > allowed else []
