"""The pieces that pages are made of. All of them escape what they are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django_stubs_ext import StrOrPromise

PANEL_ROWS = 100


@dataclass(frozen=True)
class Panel:
    """A titled table. With a `page`, it links to the one before and after."""

    title: StrOrPromise
    headers: Sequence[StrOrPromise]
    rows: Sequence[Sequence[object]]
    page: "Page[Any] | None" = None


def page_of(request: HttpRequest, rows: models.QuerySet[Any]) -> "Page[Any]":
    return Paginator(rows, PANEL_ROWS).get_page(request.GET.get("page"))


def link_to(row: models.Model, label: object) -> SafeString:
    url = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
    return format_html('<a class="text-link" href="{}">{}</a>', url, label)


def stored_text(text: str) -> SafeString:
    """A person's words, with their line breaks."""
    return format_html('<span class="stored-text" dir="auto">{}</span>', text)
