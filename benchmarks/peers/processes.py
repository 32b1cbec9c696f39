"""Runs a peer in a process of its own, on a database of its own in the embedded PostgreSQL."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.peers.adapters import Message, Setup
from benchmarks.peers.environments import python_for
from evaluation.conversations import Conversation
from memories.providers import DEFAULT_RERANKER
from memories.ranking import passage_to_embed
from memplatform import environment
from memplatform.datadir import DataDir
from memplatform.embedded.postgres import SUPERUSER, connect_as_superuser

ROOT = Path(__file__).resolve().parents[2]
OFFLINE = {
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HINDSIGHT_API_OTEL_TRACES_ENABLED": "false",
    "HINDSIGHT_API_LLM_PROVIDER": "none",
}


class Peer:
    def __init__(self, name: str, process: subprocess.Popen[str]) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self._name, self._requests, self._replies = name, process.stdin, process.stdout
        self.label = f"{name} {self._reply()['version']}"

    def load(self, conversation: Conversation) -> None:
        messages = [
            Message(
                id=turn.id,
                text=passage_to_embed(turn.text, speaker=turn.name),
                time=turn.time.isoformat() if turn.time else None,
            )
            for turn in conversation.messages
        ]
        self._call("load", user=conversation.user, messages=messages)

    def search(self, *, user: str, query: str, limit: int) -> tuple[list[str], float]:
        """The ids of the messages found, and the milliseconds that the call took inside the peer's process."""
        reply = self._call("search", user=user, query=query, limit=limit)
        return reply["result"], reply["ms"]

    def _call(self, method: str, **arguments: Any) -> dict[str, Any]:
        print(json.dumps([method, arguments]), file=self._requests, flush=True)
        return self._reply()

    def _reply(self) -> dict[str, Any]:
        if not (line := self._replies.readline()):
            raise SystemExit(f"{self._name} stopped; its error is above.")
        return json.loads(line)


@contextmanager
def running_peer(name: str, *, data_dir: DataDir, reranker: str = DEFAULT_RERANKER) -> Iterator[Peer]:
    scratch = data_dir.path.parent
    setup = Setup(_new_database(data_dir), str(scratch), str(environment.cache_dir()), reranker)
    command = [str(python_for(name)), "-m", "benchmarks.peers.adapters", name, json.dumps(asdict(setup))]
    env = os.environ | OFFLINE | {"PYTHONPATH": str(ROOT), "MEM0_DIR": str(scratch / "mem0")}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=scratch, env=env, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield Peer(name, process)
        finally:
            process.kill()  # Its data is thrown away.


def analyse_tables(data_dir: DataDir) -> None:
    """Gives every system's planner the statistics that autovacuum would soon gather."""
    with connect_as_superuser(data_dir) as server:
        databases = server.execute("SELECT datname FROM pg_database WHERE NOT datistemplate").fetchall()
    for (database,) in databases:
        with connect_as_superuser(data_dir, database=database) as connection:
            connection.execute("ANALYZE")


def _new_database(data_dir: DataDir) -> str:
    name = f"peer_{secrets.token_hex(4)}"
    with connect_as_superuser(data_dir) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"postgresql://{SUPERUSER}@/{name}?host={data_dir.sockets}"
