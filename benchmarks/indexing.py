"""Compares messages a second through the real write path with the bare embedder's rate on the same texts.

python -m benchmarks.indexing [DATA.jsonl]

A write is timed from its HTTP request until the worker has indexed its messages and learnt from them. The two take
turns, a batch at a time, so that other load hits them alike.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random

import httpx

from benchmarks.chatter import line
from benchmarks.harness import machine_note
from evaluation.datasets import BadDataSet, read_data_set
from memories.providers.embedder import Embedder
from memories.providers.loading import EmbedderConfig, load_embedder
from memories.ranking import passage_to_embed
from memplatform import environment
from tests.product import eventually, temporary_product

TARGET = 0.7
WARM_UP = [{"role": "user", "content": text} for text in ("I live in Lisbon.", "我喜欢喝茶。")]

Message = dict[str, str]


def generated_messages() -> Iterator[Message]:
    chance = Random(1)
    for turn in count():
        yield {"role": ("user", "assistant")[turn % 2], "content": line(chance).text}


def messages_in(file: Path) -> Iterator[Message]:
    for conversation in read_data_set(file):
        for turn in conversation.messages:
            yield {"role": turn.role, "content": turn.text} | ({"name": turn.name} if turn.name else {})


def without_repeats(messages: Iterator[Message]) -> Iterator[Message]:
    """The write path embeds a repeated text once, which would flatter it."""
    seen = set()
    for message in messages:
        if message["content"] not in seen:
            seen.add(message["content"])
            yield message


def seconds_to_write(client: httpx.Client, messages: list[Message], stages: Counter[str]) -> float:
    """Adds the milliseconds that the job reports to `stages`."""
    body = {"user_id": "writer", "session_id": "chat", "messages": messages, "wait": True}
    started = time.perf_counter()
    reply = client.post("/api/v1/messages/", json=body)
    elapsed = time.perf_counter() - started
    if reply.status_code != httpx.codes.OK or reply.json()["status"] != "completed" or reply.json()["warnings"]:
        raise SystemExit(f"The messages were not fully indexed: {reply.status_code} {reply.text[:500]}")
    stages.update(reply.json()["timings"])
    return elapsed


def seconds_to_embed(embedder: Embedder, messages: list[Message]) -> float:
    texts = [passage_to_embed(message["content"], speaker=message.get("name")) for message in messages]
    started = time.perf_counter()
    embedder.embed_passages(texts)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, help="take the messages from this data set, not generated chat")
    parser.add_argument("--messages", type=int, default=600)
    parser.add_argument("--batch", type=int, default=100, help="messages in each request")
    options = parser.parse_args()
    if min(options.messages, options.batch) < 1:
        parser.error("--messages and --batch must be at least 1")
    source = messages_in(options.file) if options.file else generated_messages()
    try:
        messages = list(islice(without_repeats(source), options.messages))
    except BadDataSet as error:
        parser.error(str(error))

    embedder = load_embedder(EmbedderConfig(cache_dir=environment.cache_dir()))
    writing = embedding = 0.0
    stages: Counter[str] = Counter()
    with temporary_product() as product:
        product.start()
        eventually(product.is_ready)
        with product.client() as client:
            seconds_to_write(client, WARM_UP, Counter())
            seconds_to_embed(embedder, WARM_UP)
            for start in range(0, len(messages), options.batch):
                batch = messages[start : start + options.batch]
                embedding += seconds_to_embed(embedder, batch)
                writing += seconds_to_write(client, batch, stages)

    ratio = embedding / writing
    print(f"{len(messages):,} messages, {options.batch} to a request; {machine_note()}")
    print(f"bare embedder {len(messages) / embedding:>8.1f} messages a second")
    print(f"write path    {len(messages) / writing:>8.1f} messages a second")
    print(f"{ratio:.0%} of the embedder's rate (target: {TARGET:.0%}; {'met' if ratio >= TARGET else 'missed'})")
    shares = {"embedding alone": 1000 * embedding, "the whole write": 1000 * writing, **stages}
    print("ms a message: " + ", ".join(f"{name} {ms / len(messages):.1f}" for name, ms in shares.items()))
    print("(extract runs beside index)")


if __name__ == "__main__":
    main()
