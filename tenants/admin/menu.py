from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from tenants.actors import Actor


class Section(models.IntegerChoices):
    MEMORY = 1, pgettext_lazy("menu section", "Memory")
    ACTIVITY = 2, _("Activity")
    COMPLIANCE = 3, _("Compliance")
    SETTINGS = 4, _("Settings")


@dataclass(frozen=True, order=True)
class Menu:
    """A page's place in the sidebar. The icon is the name of a Material Symbol."""

    section: Section
    position: int
    icon: str


@dataclass(frozen=True)
class Page:
    menu: Menu
    title: StrOrPromise
    url_name: str
    admits: Callable[[Actor], bool]


def sidebar(pages: Iterable[Page], *, actor: Actor, path: str) -> list[dict[str, Any]]:
    """In the shape that the theme expects. The breadcrumbs are made from it too."""
    shown = sorted((page for page in pages if page.admits(actor)), key=lambda page: page.menu)
    home = reverse("admin:index")

    def item(page: Page) -> dict[str, Any]:
        link = reverse(page.url_name)
        return {
            "title": capfirst(page.title),
            "icon": page.menu.icon,
            "link": link,
            "active": path == link if link == home else path.startswith(link),
            "has_permission": True,
        }

    return [
        {"title": section.label, "items": [item(page) for page in members]}
        for section, members in groupby(shown, key=lambda page: page.menu.section)
    ]
