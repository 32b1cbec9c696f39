"""Scores every system on the same questions."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.peers.processes import analyse_tables, running_peer
from evaluation.conversations import Conversation
from evaluation.metrics import ranking_scores
from memplatform.datadir import DataDir
from memplatform.embedded.servers import embedded_servers
from tests.product import COMMAND

MODES = ("fast", "thorough")
METRICS = ("hit@5", "recall@5", "recall@10")
# mem0's default, from which it sizes its pool of candidates. Only the first ten are scored.
RESULTS = 20


def sample_questions(conversations: Sequence[Conversation], count: int) -> list[Conversation]:
    """The same random questions on every run, with all the messages of the users that they are about."""
    places = [(each.user, place) for each in conversations for place in range(len(each.questions))]
    chosen = set(Random(0).sample(places, min(count, len(places))))
    thinned = (
        replace(each, questions=[q for place, q in enumerate(each.questions) if (each.user, place) in chosen])
        for each in conversations
    )
    return [each for each in thinned if each.questions]


def compare_quality(
    *, scratch: Path, conversations: Sequence[Conversation], systems: Sequence[str], reranker: str
) -> None:
    messages, questions = sum(len(c.messages) for c in conversations), sum(len(c.questions) for c in conversations)
    print(f"{len(conversations):,} users, {messages:,} messages, {questions:,} questions")
    print(f"{'':<24}{''.join(f'{metric:>11}' for metric in METRICS)}", flush=True)
    for system in systems:
        if system in MODES:
            label, figures = f"memplatform {system}", _score_product(scratch, conversations, system)
        else:
            label, figures = _score_peer(scratch, conversations, system, reranker)
        print(f"{label:<24}{''.join(f'{figures[metric]:>11.3f}' for metric in METRICS)}", flush=True)


def _score_peer(
    scratch: Path, conversations: Sequence[Conversation], name: str, reranker: str
) -> tuple[str, dict[str, float]]:
    rankings, scores = [], []
    data_dir = DataDir(scratch / "peers")
    data_dir.create()
    with (
        embedded_servers(data_dir, postgres_settings={"fsync": "off"}),
        running_peer(name, data_dir=data_dir, reranker=reranker) as peer,
    ):
        for done, conversation in enumerate(conversations, start=1):
            peer.load(conversation)
            print(f"{name}: {done} of {len(conversations)} users loaded", file=sys.stderr)
        analyse_tables(data_dir)
        for done, conversation in enumerate(conversations, start=1):
            for question in conversation.questions:
                ranking, _ = peer.search(user=conversation.user, query=question.question, limit=RESULTS)
                rankings.append(ranking)
                scores.append(ranking_scores(ranking, question.evidence))
            print(f"{name}: {done} of {len(conversations)} users asked", file=sys.stderr)
    if short := sum(len(ranking) < 10 for ranking in rankings):
        print(f"{name} gave fewer than ten results for {short} questions.")
    return peer.label, {metric: fmean(each[metric] for each in scores) for metric in METRICS}


def _score_product(scratch: Path, conversations: Sequence[Conversation], mode: str) -> dict[str, float]:
    file = scratch / "questions.jsonl"
    _write_data_set(conversations, file)
    command: list[str | Path] = [*COMMAND, "--data-dir", scratch / "product", "eval", file, "--mode", mode, "--json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for warning in report["warnings"]:
        print(f"memplatform {mode} warned: {warning}")
    return report


def _write_data_set(conversations: Sequence[Conversation], file: Path) -> None:
    with file.open("w", encoding="utf-8") as lines:
        for each in conversations:
            messages = [
                {"id": t.id, "session": t.session, "time": t.time, "role": t.role, "name": t.name, "text": t.text}
                for t in each.messages
            ]
            questions = [{"question": q.question, "evidence": sorted(q.evidence)} for q in each.questions]
            print(
                json.dumps({"user": each.user, "messages": messages, "questions": questions}, default=str), file=lines
            )
