"""Measures extraction and updates through a real `memplatform up`, on model-labelled text.

python -m benchmarks.extraction

Do not develop the extractor against these files: they are useful only while it has not seen them.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.harness import Stack
from tests.product import temporary_product

DATA = Path(__file__).with_name("data")


def cases(name: str, language: str) -> Iterator[dict[str, Any]]:
    lines = (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return (case for case in map(json.loads, lines) if case["language"] == language)


def matches(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE | re.DOTALL) is not None


def say(stack: Stack, user_id: str, session_id: str, *turns: tuple[str, str | None]) -> None:
    messages = [{"role": role, "content": text} for role, text in turns if text]
    stack.post("messages/", {"user_id": user_id, "session_id": session_id, "messages": messages, "wait": True})


def measure_extraction(stack: Stack, language: str) -> str:
    counts: Counter[str] = Counter()
    for case in cases("extraction", language):
        user_id = uuid4().hex
        say(stack, user_id, "1", ("assistant", case.get("asked")), ("user", case["text"]))
        listed = stack.client.get("/api/v1/memories/", params={"user_id": user_id}).raise_for_status().json()
        memories = [memory["content"] for memory in listed["results"]]
        counts.update(
            memories=len(memories),
            right=sum(any(matches(fact, memory) for fact in case["facts"]) for memory in memories),
            facts=len(case["facts"]),
            found=sum(any(matches(fact, memory) for memory in memories) for fact in case["facts"]),
        )
    return f"precision {share(counts, 'right', 'memories')}, recall {share(counts, 'found', 'facts')}"


def measure_updates(stack: Stack, language: str) -> str:
    """An update holds when the top five results give the current value and nowhere the stale one."""
    counts: Counter[str] = Counter()
    for case in cases("updates", language):
        user_id = uuid4().hex
        say(stack, user_id, "1", ("user", case["before"]))
        say(stack, user_id, "2", ("user", case["after"]))
        results = stack.post("search/", {"user_id": user_id, "query": case["question"], "top_k": 5})["results"]
        served = "\n".join(result["content"] for result in results)
        current = matches(case["current"], served)
        counts.update(updates=1, current=current, held=current and not matches(case["stale"], served))
    return f"current value {share(counts, 'current', 'updates')}, and no stale one {share(counts, 'held', 'updates')}"


def share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{counts[part] / max(1, counts[whole]):.3f} ({counts[part]} of {counts[whole]})"


def main() -> None:
    with temporary_product() as product:
        product.start()
        stack = Stack(product)
        for language in ("en", "zh"):
            print(f"{language} extraction: {measure_extraction(stack, language)}", flush=True)
            print(f"{language} updates: {measure_updates(stack, language)}", flush=True)


if __name__ == "__main__":
    main()
