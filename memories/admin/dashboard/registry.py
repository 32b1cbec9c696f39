"""The cards on the admin's first page. Any app adds one with `@card` in a module that its admin imports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memories.retrieval.statistics import Period, reads_by_step
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.rights import Scope

PERIODS = {
    "day": (_("24 hours"), timedelta(hours=1), 24),
    "week": (_("7 days"), timedelta(hours=6), 28),
    "month": (_("30 days"), timedelta(days=1), 30),
}
DEFAULT_PERIOD = "day"


@dataclass
class Board:
    """Who looks at which period, and what several cards share."""

    actor: Actor
    period: Period

    @cached_property
    def labels(self) -> list[str]:
        style = "%m-%d %H:%M" if self.period.step < timedelta(days=1) else "%Y-%m-%d"
        return [timezone.localtime(moment).strftime(style) for moment in self.period.moments]

    @cached_property
    def reads(self) -> dict[datetime, dict[str, Any]]:
        return reads_by_step(self.actor, self.period)


@dataclass(frozen=True, kw_only=True)
class Card:
    """With neither a `chart` nor a `template`, the card shows its `note` as an empty state."""

    title: StrOrPromise
    note: StrOrPromise
    figure: str = ""
    chart: str = ""
    template: str = ""  # it finds its values in `card.values`
    values: dict[str, Any] = field(default_factory=dict)
    link: str = ""
    warning: StrOrPromise = ""  # shown above all the cards


Builder = Callable[[Board], Card | None]
_builders: list[tuple[int, Builder]] = []


def card(position: int) -> Callable[[Builder], Builder]:
    """The function counts only what `board.actor` may see, and returns None to show nothing."""

    def register(builder: Builder) -> Builder:
        _builders.append((position, builder))
        _builders.sort(key=lambda entry: entry[0])
        return builder

    return register


def add_cards(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """The theme's dashboard callback."""
    chosen = request.GET.get("period", "")
    chosen = chosen if chosen in PERIODS else DEFAULT_PERIOD
    _label, step, steps = PERIODS[chosen]
    board = Board(actor_of(request), Period.until(timezone.now(), step=step, steps=steps))
    cards = [builder(board) for _position, builder in _builders if board.actor.can(Scope.READ)]
    periods = [{"name": name, "label": label, "chosen": name == chosen} for name, (label, *_rest) in PERIODS.items()]
    return {**context, "cards": list(filter(None, cards)), "periods": periods}
