"""Behaviour cases. Each is a list of steps for one new user; patterns are case-insensitive regular expressions.

user | assistant | system | tool = TEXT   send a message (optional: at, id, session, times)
put = {...}                  write a memory (optional: name, from = [names], outcome)
delete = PATTERN             delete the matching active memories
resolve = ACTION             resolve the first open conflict
sleep = SECONDS
active = N, conflicts = N    how many memories are active, and how many conflicts open
flagged = NAME               that memory needs review
knows, knows_not = [...]     patterns over the active memories
ask = TEXT                   search (optional: options), with first, finds, finds_not over the top five
context = TEXT               context in a new session, with finds, finds_not
"""

import re
import time
import tomllib
from pathlib import Path

import pytest

CASES = {
    f"{file.stem}-{name}": steps
    for file in sorted(Path(__file__).parent.glob("*.toml"))
    for name, steps in tomllib.loads(file.read_text(encoding="utf-8")).items()
}


def matches(pattern, text):
    return re.search(pattern, text, re.IGNORECASE | re.DOTALL) is not None


def expect(texts, present=(), absent=()):
    for pattern in present:
        assert any(matches(pattern, text) for text in texts), f"missing /{pattern}/ in {texts}"
    for pattern in absent:
        assert not any(matches(pattern, text) for text in texts), f"unwanted /{pattern}/ in {texts}"


def act(api, step, named):
    for role in {"user", "assistant", "system", "tool"} & step.keys():
        message = {"role": role, "content": step[role], "created_at": step.get("at"), "external_id": step.get("id")}
        for _ in range(step.get("times", 1)):
            api.say(message, session_id=f"s{step.get('session', 1)}")
    if "put" in step:
        reply = api.remember(**step["put"], derived_from=[named[name] for name in step.get("from", [])])
        assert reply["outcome"] == step.get("outcome", reply["outcome"])
        named[step.get("name")] = reply["memory"]["id"]
    if "delete" in step:
        doomed = [memory["id"] for memory in api.memories() if matches(step["delete"], memory["content"])]
        assert doomed, f"nothing matches /{step['delete']}/"
        for memory_id in doomed:
            api.delete(f"memories/{memory_id}/")
    if "resolve" in step:
        api.resolve(api.conflicts()[0]["id"], step["resolve"])
    time.sleep(step.get("sleep", 0))


def check(api, step, named):
    if {"active", "knows", "knows_not"} & step.keys():
        known = api.known()
        assert len(known) == step.get("active", len(known)), known
        expect(known, step.get("knows", []), step.get("knows_not", []))
    if "conflicts" in step:
        assert len(api.conflicts()) == step["conflicts"]
    if "flagged" in step:
        assert api.get(f"memories/{named[step['flagged']]}/")["needs_review"]
    if "ask" in step:
        texts = [result["content"] for result in api.search(step["ask"], top_k=5, **step.get("options", {}))]
        expect(texts, step.get("finds", []), step.get("finds_not", []))
        expect(texts[:1], step.get("first", []))
    if "context" in step:
        body = {"user_id": "u1", "session_id": "new", "query": step["context"], "max_tokens": 2000}
        expect([api.post("context/", body)["text"]], step.get("finds", []), step.get("finds_not", []))


@pytest.mark.parametrize("name", CASES)
def test_case(api, name):
    named = {}
    for step in CASES[name]:
        act(api, step, named)
        check(api, step, named)
