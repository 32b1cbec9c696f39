"""Memories, their review items, and the traces of the reads that served them."""

from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call, path
from memplatform_client.operations import Resource, S, listing, operation


class Memories(Resource[S]):
    @operation
    def add(self, **fields: Unpack[types.Statement]) -> Call[types.RememberedOrNotStored]:
        return Call("POST", "memories/", fields)

    @listing
    def list(
        self,
        *,
        user_id: str | None = None,
        shared: bool | None = None,
        namespace: str | None = None,
        status: str | None = None,
        kind: str | None = None,
        source: str | None = None,
        entity: str | None = None,
        key: str | None = None,
        session_id: str | None = None,
        agent_id: str | None = None,
        page_size: int | None = None,
    ) -> Call[types.Memory]:
        return Call(
            "GET",
            "memories/",
            params={
                "user_id": user_id,
                "shared": shared,
                "namespace": namespace,
                "status": status,
                "kind": kind,
                "source": source,
                "entity": entity,
                "key": key,
                "session_id": session_id,
                "agent_id": agent_id,
                "limit": page_size,
            },
        )

    @operation
    def get(self, id: str) -> Call[types.Memory]:
        return Call("GET", path("memories", id))

    @operation
    def correct(self, id: str, **fields: Unpack[types.Correction]) -> Call[types.Memory]:
        return Call("PATCH", path("memories", id), fields)

    @operation
    def delete(self, id: str) -> Call[None]:
        return Call("DELETE", path("memories", id))

    @operation
    def history(self, id: str) -> Call[types.History]:
        return Call("GET", path("memories", id, "history"))

    @listing
    def traces(self, id: str, *, page_size: int | None = None) -> Call[types.Trace]:
        return Call("GET", path("memories", id, "traces"), params={"limit": page_size})

    @operation
    def confirm(self, id: str) -> Call[types.Memory]:
        return Call("POST", path("memories", id, "confirm"))

    @operation
    def feedback(self, id: str, **fields: Unpack[types.Feedback]) -> Call[types.Memory]:
        return Call("POST", path("memories", id, "feedback"), fields)

    @operation
    def archive(self, id: str) -> Call[types.Memory]:
        return Call("POST", path("memories", id, "archive"))

    @operation
    def restore(self, id: str) -> Call[types.Memory]:
        return Call("POST", path("memories", id, "restore"))


class Conflicts(Resource[S]):
    @listing
    def list(
        self,
        *,
        user_id: str | None = None,
        shared: bool | None = None,
        namespace: str | None = None,
        type: str | None = None,
        page_size: int | None = None,
    ) -> Call[types.Conflict]:
        return Call(
            "GET",
            "conflicts/",
            params={"user_id": user_id, "shared": shared, "namespace": namespace, "type": type, "limit": page_size},
        )

    @operation
    def get(self, id: str) -> Call[types.Conflict]:
        return Call("GET", path("conflicts", id))

    @operation
    def resolve(self, id: str, **fields: Unpack[types.Resolution]) -> Call[types.Conflict]:
        return Call("POST", path("conflicts", id, "resolve"), fields)


class Traces(Resource[S]):
    @listing
    def list(self, *, user_id: str | None = None, page_size: int | None = None) -> Call[types.Trace]:
        return Call("GET", "traces/", params={"user_id": user_id, "limit": page_size})

    @operation
    def get(self, id: str) -> Call[types.Trace]:
        return Call("GET", path("traces", id))
