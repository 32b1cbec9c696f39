"""Filters for the admin's templates. None of them marks stored text as safe."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from memories.admin.diffs import Piece
from memories.admin.labels import reason_label, resolution_label
from memories.admin.statements import excerpt, status_of
from memories.language.values import value_text
from memories.models import MemoryRecord
from tenants.admin.audit_labels import action_label
from tenants.admin.panels import link_to, stored_text

TAGS = {"": "span", "added": "ins", "removed": "del", "quoted": "mark", "masked": "i"}

register = template.Library()
for plain in (action_label, reason_label, resolution_label, value_text):
    register.filter(plain.__name__, plain)


@register.filter
def marked(pieces: Iterable[Piece]) -> SafeString:
    parts = format_html_join("", "<{0}>{1}</{0}>", ((TAGS[piece.mark], piece.text) for piece in pieces))
    return stored_text(parts)


@register.filter
def memory_link(record: MemoryRecord) -> SafeString:
    return link_to(record, stored_text(excerpt(record)))


@register.filter
def owner_link(row: MemoryRecord) -> str:
    return link_to(row.user, stored_text(row.user.external_id or "")) if row.user else _("Shared")


@register.filter
def status_badge(record: MemoryRecord) -> SafeString:
    status = status_of(record)
    return format_html('<span class="pill is-{}">{}</span>', status.value, status.label)
