"""The page that a person reads. Their language is unknown, so its headings are in both English and Chinese."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from html import escape
from typing import Any

from django.db.models import QuerySet
from django.utils import translation

from compliance.archive.format import data_path
from compliance.erasure.targets import Rows
from compliance.export.selection import streamed
from memories.models import MemoryRecord, Role, Status
from tenants.rights import Source

HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Data export · 数据导出</title>
<style>
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 3rem; border-bottom: 2px solid; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; table-layout: fixed }
th, td { text-align: left; vertical-align: top; padding: .4rem .6rem; border-bottom: 1px solid #8885 }
th { font-size: .85rem } th:first-child { width: 45% }
td { white-space: pre-wrap; overflow-wrap: anywhere }
</style></head><body>
<h1>Data export · 数据导出</h1>
"""
MEMORY_HEADINGS = ("Memory 记忆", "Status 状态", "Source 来源", "From 起", "Until 止")
MESSAGE_HEADINGS = ("Message 消息", "Speaker 发言者", "Time 时间")
STATE_HEADINGS = ("Value 值", "Key 键", "Session 会话")


def page(rows: Rows, counts: Mapping[str, int], now: datetime) -> Iterator[str]:
    labels = _labels()
    yield HEAD
    yield f"<p>Made at {_text(now)}. All times are UTC. 导出于 {_text(now)}，时间均为 UTC。</p>\n"
    if not any(counts.values()):
        yield "<p>Nothing is held about this person. 没有保存此人的任何数据。</p>\n"
    for person, user_id in streamed(rows["people"], "id", "external_id"):
        yield f"<h2>{_text(user_id)}</h2>\n"
        yield from _table("Memories · 记忆", MEMORY_HEADINGS, _memories(rows["memories"].filter(user=person), labels))
        for session, session_id in streamed(rows["sessions"].filter(user=person), "id", "external_id"):
            turns = _turns(rows["messages"].filter(session=session), labels)
            yield from _table(f"Conversation · 对话: {session_id}", MESSAGE_HEADINGS, turns)
        state = streamed(rows["state"].filter(user=person), "value", "key", "session__external_id")
        yield from _table("Working state · 会话状态", STATE_HEADINGS, state)
    shared = _memories(rows["memories"].filter(user=None), labels)
    yield from _table("Shared knowledge · 共享知识", MEMORY_HEADINGS, shared, level=2)
    files = ((data_path(name), count) for name, count in counts.items())
    yield from _table("The complete data · 完整数据", ("File 文件", "Rows 行数"), files, level=2)
    yield "</body></html>\n"


def _labels() -> dict[str, str]:
    labels = {}
    for value, label in (*Status.choices, *Source.choices, *Role.choices):
        names = []
        for language in ("en", "zh-hans"):
            with translation.override(language):
                names.append(str(label))
        labels[value] = "\n".join(dict.fromkeys(names))
    return labels


def _memories(memories: QuerySet[MemoryRecord], labels: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
    for content, status, source, *period in streamed(memories, "content", "status", "source", "valid_from", "valid_to"):
        yield content, labels[status], labels[source], *period


def _turns(messages: QuerySet[Any], labels: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
    for content, calls, role, at in streamed(messages, "content", "tool_calls", "role", "created_at"):
        yield content or calls or "", labels[role], at


def _table(title: str, headings: Iterable[str], lines: Iterable[Iterable[Any]], level: int = 3) -> Iterator[str]:
    """Nothing at all, if there are no lines."""
    begun = False
    for line in lines:
        if not begun:
            begun = True
            yield f"<h{level}>{_text(title)}</h{level}>\n<table>{_row('th', headings)}"
        yield _row("td", line)
    if begun:
        yield "</table>\n"


def _row(tag: str, cells: Iterable[Any]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>\n"


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M}"
    if value is None:
        return ""
    return escape(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
