"""A client that does a bit of everything to a few people, whom other clients are changing at the same time."""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from functools import partial
from random import Random
from typing import Any
from uuid import uuid4

import httpx

from drills.stack import Stack
from drills.verdicts import SHARED, Exchange, ids_in, mark, marks_in

WEIGHTS = {
    "search": 22,
    "context": 12,
    "list": 5,
    "messages": 16,
    "fact": 18,
    "derived_fact": 5,
    "correct": 7,
    "delete": 4,
    "resolve": 2,
    "foreign_id": 3,
    "erase_user": 2,
    "erase_session": 2,
    "erase_memory": 2,
}
# These have nothing to race for, so some of them succeed however slow the machine is.
SURE_ACTIONS = ("search", "context", "list", "messages", "fact", "erase_user")

DONE = (200, 201, 202, 204)
# What it names may have been deleted, superseded or erased by another client a moment before.
DONE_OR_TOO_LATE = (*DONE, 404, 409)

CITIES = ("Lisbon", "Oslo", "Nairobi", "Lima", "Hanoi")
SENTENCES = (
    *(f"I live in {city}." for city in CITIES),
    *(f"我住在{city}。" for city in ("杭州", "成都", "上海")),
    "I like green tea.",
    "I don't like green tea.",
    "I am allergic to peanuts.",
    "Forget where I live.",
    "We talked about the harbour and the weather for a while.",
)
QUERIES = ("Where do I live?", "我住在哪里？", "Which plan am I on?", "What do I drink?")
SLOTS = ("plan", "seat", "home")
SESSIONS = ("morning", "evening")


class Traffic:
    """What the clients share. Every tenant has the same user ids."""

    def __init__(self, stack: Stack, *, users: Sequence[str], clients: int, seed: int) -> None:
        self.users = users
        self.tenants = len(stack.keys)
        self.exchanges: list[Exchange] = []
        self.recent: dict[tuple[int, str], deque[str]] = defaultdict(partial(deque, maxlen=4))  # ids of memories
        self.clients = [
            Client(self, stack, tenant=number % self.tenants, random=Random(f"{seed}/{number}"))
            for number in range(clients)
        ]


class Client:
    def __init__(self, traffic: Traffic, stack: Stack, *, tenant: int, random: Random) -> None:
        self.traffic, self.tenant, self.random = traffic, tenant, random
        self.http = stack.client(tenant)
        self.action = self.user = ""

    def step(self) -> None:
        (action,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.perform(action, self.random.choice(self.traffic.users))

    def perform(self, action: str, user: str) -> None:
        self.action, self.user = action, user
        getattr(self, f"_{action}")()

    def _search(self) -> None:
        self._send("POST", "search/", {"user_id": self.user, "query": self.random.choice(QUERIES)})

    def _context(self) -> None:
        self._send("POST", "context/", {**self._session(), "query": self.random.choice(QUERIES), "max_tokens": 1500})

    def _list(self) -> None:
        self._send("GET", f"{self.random.choice(['memories', 'messages', 'traces'])}/?user_id={self.user}&limit=10")

    def _messages(self) -> None:
        word = mark(self.tenant, self.user)
        messages = [
            {"role": "user", "content": self.random.choice(SENTENCES), "metadata": {"mark": word}},
            {"role": "assistant", "content": f"Noted under {word}."},
        ]
        self._send("POST", "messages/", {**self._session(), "messages": messages})

    def _fact(self) -> None:
        self._remember(self._owner(), {"source": self.random.choice(["user", "user", "user", "tool"])})

    def _derived_fact(self) -> None:
        # A person's memory built on shared knowledge, or the reverse, makes a change cross two owners' locks.
        if parent := self._memory_of(self.random.choice([self.user, SHARED])):
            owner = self.random.choice([self.user, SHARED])
            self._remember(owner, {"derived_from": [parent]}, (*DONE_OR_TOO_LATE, 400))

    def _correct(self) -> None:
        if memory := self._memory_of(owner := self._owner()):
            self._send("PATCH", f"memories/{memory}/", self._statement(owner), DONE_OR_TOO_LATE)

    def _delete(self) -> None:
        if memory := self._memory_of(self._owner()):
            self._send("DELETE", f"memories/{memory}/", None, DONE_OR_TOO_LATE)

    def _resolve(self) -> None:
        for item in self._send("GET", f"conflicts/?user_id={self.user}&limit=1").get("results", []):
            if actions := [action for action in item["actions"] if action != "correct"]:
                body = {"action": self.random.choice(actions)}
                self._send("POST", f"conflicts/{item['id']}/resolve/", body, DONE_OR_TOO_LATE)

    def _foreign_id(self) -> None:
        if theirs := list(self.traffic.recent[(self.tenant + 1) % self.traffic.tenants, self.user]):
            self._send(self.random.choice(["GET", "DELETE"]), f"memories/{theirs[-1]}/", None, [404])

    def _erase_user(self) -> None:
        self._send("POST", "erasures/", {"user_id": self.user}, DONE_OR_TOO_LATE)

    def _erase_session(self) -> None:
        self._send("POST", "erasures/", self._session(), DONE_OR_TOO_LATE)

    def _erase_memory(self) -> None:
        if memory := self._memory_of(self._owner()):
            self._send("POST", "erasures/", {"memory_id": memory}, DONE_OR_TOO_LATE)

    def _owner(self) -> str:
        return SHARED if self.random.random() < 0.15 else self.user

    def _session(self) -> dict[str, str]:
        return {"user_id": self.user, "session_id": self.random.choice(SESSIONS)}

    def _memory_of(self, owner: str) -> str | None:
        known = list(self.traffic.recent[self.tenant, owner])
        return self.random.choice(known) if known else None

    def _statement(self, owner: str) -> dict[str, str]:
        value = self.random.choice(CITIES)
        return {"content": f"The choice of {mark(self.tenant, owner)} is {value}.", "value": value}

    def _remember(self, owner: str, extra: dict[str, Any], allowed: Collection[int] = DONE) -> None:
        whose: dict[str, Any] = {"shared": True} if owner == SHARED else {"user_id": owner}
        body = {**whose, **self._statement(owner), "key": self.random.choice(SLOTS), **extra}
        if memory := self._send("POST", "memories/", body, allowed).get("memory"):
            self.traffic.recent[self.tenant, owner].append(memory["id"])

    def _send(self, method: str, path: str, body: object = None, allowed: Collection[int] = DONE) -> dict[str, Any]:
        headers = {"Idempotency-Key": str(uuid4())} if self.random.random() < 0.5 else {}
        started = time.perf_counter()
        try:
            reply = self.http.request(method, f"/api/v1/{path}", json=body, headers=headers)
        except httpx.TransportError as error:
            reply = httpx.Response(0, text=repr(error))
        exchange = Exchange(
            action=self.action,
            tenant=self.tenant,
            owner=self.user,
            allowed=allowed,
            status=reply.status_code,
            seconds=time.perf_counter() - started,
            marks=marks_in(reply.text),
            ids=ids_in(reply.text) if reply.is_success else frozenset(),  # a refusal may repeat the id asked for
            excerpt=reply.text[:200],
        )
        self.traffic.exchanges.append(exchange)
        return reply.json() if reply.is_success and reply.content else {}
