from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class Section(models.IntegerChoices):
    MEMORY = 1, _("Memory")
    ACTIVITY = 2, _("Activity")
    SETTINGS = 3, _("Settings")


@dataclass(frozen=True, order=True)
class Menu:
    """A page's place in the sidebar. The icon is the name of a Material Symbol."""

    section: Section
    position: int
    icon: str
