"""Turns JSONL data sets into searches that the ranker can be fitted and scored on."""

import json
import random
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.language.builtin import BuiltinExtractor
from memories.language.extraction import Batch, Turn
from memories.language.passages import split_passages
from memories.providers.embedder import Embedder
from memories.providers.reranker import Reranker
from memories.ranking import Candidates, Entry, Index, SimilarityScale, analyse, passage_to_embed, query_to_embed
from memories.ranking.pool import Pool
from memories.ranking.reading import Excerpt
from memories.ranking.signals import Shortlist, shortlist
from memories.ranking.wording import text_to_read

FOLDS = 5
# Model-written questions that no personal chat is likely to answer.
UNRELATED = (
    "What is the boiling point of mercury?",
    "Which port does the billing service use?",
    "How do I renew a forklift licence?",
    "What is my blood type?",
    "Who won the battle of Lepanto?",
    "When does my passport expire?",
    "Explain quantum chromodynamics",
    "What size are my snow tyres?",
    "Where did I park the tractor?",
    "mortgage interest rate",
    "水银的沸点是多少？",
    "订单服务用哪个端口？",
    "我的血型是什么？",
    "怎么给拖拉机换机油？",
    "我的护照什么时候到期？",
    "解释一下量子色动力学",
    "赤壁之战是谁赢了？",
    "房贷利率",
)


@dataclass(frozen=True)
class Search:
    """`kind` is "question", "few_rows" (the question over its evidence and a few other messages) or "unrelated"."""

    data_set: str
    fold: int
    kind: str
    pool: Pool
    listed: Shortlist | None
    evidence: frozenset[int]
    query: str
    texts: Sequence[tuple[str, str]]
    """Each entry's speaker and text, by its id."""


class VectorCache:
    def __init__(self, embedder: Embedder, path: Path) -> None:
        self._embedder = embedder
        self._database = sqlite3.connect(path)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")

    def embed(self, texts: Sequence[str], *, queries: bool) -> NDArray[np.float32]:
        keys = {text: f"{self._embedder.model_id}|{queries}|{text}" for text in texts}
        if missing := [text for text, key in keys.items() if self._read(key) is None]:
            vectors = self._embedder.embed_queries(missing) if queries else self._embedder.embed_passages(missing)
            with self._database:
                rows = [(keys[text], vector.tobytes()) for text, vector in zip(missing, vectors, strict=True)]
                self._database.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
        return np.array([self._read(keys[text]) for text in texts])

    def _read(self, key: str) -> NDArray[np.float32] | None:
        row = self._database.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
        return np.frombuffer(row[0], dtype=np.float32) if row else None


class ReadingCache:
    def __init__(self, reranker: Reranker, path: Path) -> None:
        self._reranker = reranker
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS readings (key TEXT PRIMARY KEY, score REAL)")

    def read(self, search: Search, excerpts: Sequence[Excerpt]) -> list[float]:
        query, scores = query_to_embed(search.query), []
        memories = search.pool["id"][search.pool["is_memory"]]
        for excerpt in excerpts:
            speaker, text = search.texts[excerpt.id]
            if excerpt.id not in memories:
                before = "" if excerpt.answers is None else search.texts[excerpt.answers][1]
                text = text_to_read(text, speaker=speaker, before=before, query=query)
            scores.append(self._score(query, text))
        return scores

    def _score(self, query: str, text: str) -> float:
        key = f"{self._reranker.model_id}|{query}|{text}"
        if row := self._database.execute("SELECT score FROM readings WHERE key = ?", [key]).fetchone():
            return row[0]
        [score] = self._reranker.score(query, [text])
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO readings VALUES (?, ?)", [key, score])
        return score


def load_searches(path: Path, *, vectors: VectorCache | None, scale: SimilarityScale, extract: bool) -> list[Search]:
    users = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    chance = random.Random(0)
    searches = []
    for number, user in enumerate(users):
        entries, said = _entries(user["messages"], vectors, extract=extract)
        index = Index(entries)
        now = max(datetime.fromisoformat(message["time"]) for message in user["messages"])
        asked = list(_questions(user, index, chance, unrelated=min(len(UNRELATED), len(user["questions"]))))
        texts = [query_to_embed(text) for _, text, _, _ in asked]
        embedded = vectors.embed(texts, queries=True) if vectors else [None] * len(texts)
        for (kind, text, evidence, eligible), vector in zip(asked, embedded, strict=True):
            pool = Pool([Candidates(index, eligible)])
            listed = shortlist(pool, text=text, vector=vector, scale=scale, now=now)
            searches.append(Search(path.stem, number % FOLDS, kind, pool, listed, evidence, text, said))
    return searches


def _questions(
    user: dict, index: Index, chance: random.Random, *, unrelated: int
) -> Iterator[tuple[str, str, frozenset[int], NDArray | None]]:
    places = {message["id"]: place for place, message in enumerate(user["messages"])}

    def few_rows(evidence: frozenset[int]) -> NDArray:
        others = chance.sample(range(len(places)), min(len(places), chance.randint(1, 9)))
        return np.isin(index.columns["message"], [*evidence, *others])

    for question in user["questions"]:
        evidence = frozenset(places[message] for message in question["evidence"])
        yield "question", question["question"], evidence, None
        if chance.random() < 0.3:
            yield "few_rows", question["question"], evidence, few_rows(evidence)
    for text in chance.sample(UNRELATED, unrelated):
        yield "unrelated", text, frozenset(), None
        yield "unrelated", text, frozenset(), few_rows(frozenset())


def _entries(
    messages: list[dict], vectors: VectorCache | None, *, extract: bool
) -> tuple[list[Entry], list[tuple[str, str]]]:
    turns = [Turn("user", m["text"], datetime.fromisoformat(m["time"]), m["name"] or "") for m in messages]
    sessions = list(dict.fromkeys(message["session"] for message in messages))
    rows: list[tuple[int, str, dict[str, Any]]] = [
        (place, turn.text[start:end], {"is_memory": False})
        for place, turn in enumerate(turns)
        for start, end in split_passages(turn.text)
    ]
    for _, run in groupby(range(len(turns) if extract else 0), key=lambda place: messages[place]["session"]):
        places = list(run)
        for found in BuiltinExtractor().extract(Batch(tuple(turns[place] for place in places))).candidates:
            fields = {"is_memory": True, "confidence": found.confidence, "importance": found.importance}
            source = "inferred" if found.inferred else "user"
            rows.append((places[found.evidence[0].turn], found.content, fields | {"source": source}))
    entries = [
        Entry(
            id=number,
            analysis=analyse(text, speaker=turns[place].name),
            time=turns[place].sent_at,
            message=place,
            session=sessions.index(messages[place]["session"]),
            position=place,
            **fields,
        )
        for number, (place, text, fields) in enumerate(rows)
    ]
    said = [(turns[place].name, text) for place, text, _ in rows]
    if vectors:
        embedded = vectors.embed([passage_to_embed(text, speaker=name) for name, text in said], queries=False)
        entries = [replace(entry, vector=vector) for entry, vector in zip(entries, embedded, strict=True)]
    return entries, said
