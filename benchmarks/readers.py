"""Every parser and language rule of the project, as a function of one text. Each lets its own declared error pass."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, cast
from uuid import UUID
from zipfile import ZipFile

from compliance.archive import format as archive_format
from compliance.archive.reading import open_archive, parse_object
from compliance.importing.readers.dates import read_time
from compliance.importing.readers.files import read_file
from compliance.importing.readers.shapes import BadValue, Options, Unreadable
from evaluation.datasets import parse_data_set
from evaluation.fields import BadDataSet
from memories.language import cleaning, echoes, extracts, followups, secrets, values
from memories.language.builtin import BuiltinExtractor, read_statement
from memories.language.duplicates import says_all_of
from memories.language.extraction import Batch, Turn
from memories.language.llm.dates import dates_in
from memories.language.llm.extractor import LlmExtractor
from memories.language.passages import split_passages
from memories.language.personal.policy import Category, conceal
from memories.language.terms import terms
from memories.language.tool_output import is_tool_error
from memories.models import Message
from memories.prompt import layout
from memories.providers.chat import ChatConfig, ChatModel, Completion
from memories.providers.chat_replies import find_object, without_reasoning
from memories.ranking.analysis import analyse
from memories.ranking.periods import periods
from memories.ranking.query import read_query
from memories.retrieval.filters import parse_filters
from memories.retrieval.masking import Mask, _exposed, masked_text
from tenants.errors import Invalid

NOW = datetime(2026, 3, 2, 10, tzinfo=UTC)


class ScriptedModel:
    """Stands in for a chat model, and proposes these facts whatever it is asked."""

    config = ChatConfig(url="", model="scripted")

    def __init__(self, facts: Any) -> None:
        self.reply = Completion(json.dumps({"facts": facts}))

    def complete(self, *messages: Any, **options: Any) -> Completion:
        return self.reply


def extract_with_llm(text: str, facts: Any) -> None:
    LlmExtractor(cast(ChatModel, ScriptedModel(facts))).extract(Batch((Turn("user", text, NOW),)))


def archive_of(rows: bytes, changes: dict[str, Any] | None = None) -> bytes:
    path = archive_format.data_path("memories")
    manifest = {
        "format": archive_format.FORMAT,
        "version": archive_format.VERSION,
        "created_at": NOW.isoformat(),
        "scope": "user",
        "digest_check": "",
        "files": {path: {"sha256": hashlib.sha256(rows).hexdigest()}},
        "counts": {"memories": len(BytesIO(rows).readlines())},
    }
    with ZipFile(file := BytesIO(), "w") as zip:
        zip.writestr(archive_format.MANIFEST, json.dumps(manifest | (changes or {})))
        zip.writestr(path, rows)
    return file.getvalue()


def read_archive(data: bytes) -> None:
    with suppress(Invalid):
        for _, line in open_archive(BytesIO(data)).lines("memories"):
            parse_object(line)


def read_import(data: bytes) -> None:
    with suppress(Unreadable):
        read_file(data, Options())


def read_data_set(data: bytes) -> None:
    with suppress(BadDataSet):
        parse_data_set(data, called="file")


def read_filters(filters: dict[str, Any]) -> None:
    with suppress(Invalid):
        parse_filters(filters)


def _import_files(text: str) -> None:
    quoted = text.replace('"', '""')
    for file in (text, f"user_id,content\n{text}", f'content,tags\n"{quoted}","{quoted}"', f'{{"content": 1}}\n{text}'):
        read_import(file.encode())


def _import_date(text: str) -> None:
    with suppress(BadValue):
        read_time(text, order=None)


def _data_set(text: str) -> None:
    question = {"question": text, "evidence": ["m"], "stale": [text]}
    read_data_set(text.encode())
    read_data_set(json.dumps({"user": "u", "messages": [{"id": "m", "text": text}], "questions": [question]}).encode())


def _echoes(text: str) -> None:
    for fact in (echoes.Fact("Has a cat.", text[:3].strip() or "a"), echoes.Fact("Lives in Lisbon.")):
        fact.echoes(text, needs_cue=True)
    list(echoes.find_by_length(text, 4, "word".__eq__))


def _masking(text: str) -> None:
    masks = [Mask(start, start + 2, "outdated") for start in range(0, len(text), 4)]
    masked_text(text, masks)
    _exposed(Message(tenant_id=UUID(int=1), content=text), [], masks)


def _llm_extractor(text: str) -> None:
    quote = text[:40]
    extract_with_llm(text, [{"quote": quote, "key": "likes", "value": quote[:12], "content": quote}])


def _follow_ups(text: str) -> None:
    followups.complete(text, ["What is the weather in Paris?"])
    for query in ("And Porto?", "那杭州呢？"):
        followups.complete(query, [text])
    followups.associations(text)


def _summary_extracts(text: str) -> None:
    extracts.pick_extracts([extracts.Turn("user", text), extracts.Turn("assistant", text)])


def _prompt_line(text: str) -> None:
    layout.line(layout.Item(section=next(iter(layout.Section)), text=text, said_at=NOW, source="user"), "en")


READERS: dict[str, Callable[[str], object]] = {
    "secrets": secrets.redact,
    "secret_questions": lambda text: (secrets.asks_for_secret(text), secrets.redact_answer(text)),
    "secret_names": secrets.is_secret_name,
    "personal_data": lambda text: conceal(text, frozenset(Category)),
    "cleaning": cleaning.clean_text,
    "terms": terms,
    "values": lambda text: (values.normal_value(text, multi=True), values.normal_key(text)),
    "duplicates": lambda text: (values.normal_sentence(text), says_all_of(text, text[: len(text) // 2])),
    "tool_errors": is_tool_error,
    "passages": split_passages,
    "analysis": analyse,
    "queries": lambda text: read_query(text, speakers=(), today=NOW.date()),
    "echoes": _echoes,
    "masking": _masking,
    "periods": lambda text: periods(text, today=NOW.date()),
    "dates": lambda text: dates_in(text, today=NOW.date(), past=False),
    "builtin_extractor": lambda text: BuiltinExtractor().extract(Batch((Turn("user", text, NOW),))),
    "statements": lambda text: read_statement(text, sent_at=NOW),
    "llm_extractor": _llm_extractor,
    "llm_replies": lambda text: find_object(without_reasoning(text), required=["facts"]),
    "follow_ups": _follow_ups,
    "summary_extracts": _summary_extracts,
    "prompt_lines": _prompt_line,
    "filters": lambda text: read_filters({f"metadata.{text}": text, "entity": text, "stated_at": {"gt": text}}),
    "import_files": _import_files,
    "import_dates": _import_date,
    "archives": lambda text: read_archive(archive_of(text.encode())),
    "data_sets": _data_set,
}
