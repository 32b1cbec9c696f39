"""Messages, the jobs that learn from them, sessions and their working state."""

from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call, path
from memplatform_client.operations import Resource, S, listing, operation


class Messages(Resource[S]):
    @operation
    def add(self, **fields: Unpack[types.Conversation]) -> Call[types.JobOrNotStored]:
        """With `wait=True`, returns once they are searchable and reconciled."""
        return Call("POST", "messages/", fields)

    @listing
    def list(self, *, user_id: str, session_id: str | None = None, page_size: int | None = None) -> Call[types.Message]:
        return Call("GET", "messages/", params={"user_id": user_id, "session_id": session_id, "limit": page_size})


class Jobs(Resource[S]):
    @operation
    def get(self, id: str) -> Call[types.Job]:
        return Call("GET", path("jobs", id))

    @operation
    def retry(self, id: str) -> Call[types.Job]:
        return Call("POST", path("jobs", id, "retry"))


class Sessions(Resource[S]):
    @listing
    def list(
        self, *, user_id: str, session_id: str | None = None, closed: bool | None = None, page_size: int | None = None
    ) -> Call[types.Session]:
        return Call(
            "GET",
            "sessions/",
            params={"user_id": user_id, "session_id": session_id, "closed": closed, "limit": page_size},
        )

    @operation
    def get(self, id: str) -> Call[types.SummarisedSession]:
        """Takes the opaque `id` that `list` gives, not your `session_id`."""
        return Call("GET", path("sessions", id))

    @operation
    def close(self, id: str) -> Call[types.Session]:
        return Call("POST", path("sessions", id, "close"))

    @operation
    def delete(self, id: str) -> Call[None]:
        return Call("DELETE", path("sessions", id))


class State(Resource[S]):
    @operation
    def put(self, **fields: Unpack[types.StateWrite]) -> Call[types.StateEntryOrNotStored]:
        return Call("PUT", "state/", fields)

    @listing
    def list(
        self, *, user_id: str, session_id: str, key: str | None = None, page_size: int | None = None
    ) -> Call[types.StateEntry]:
        return Call(
            "GET", "state/", params={"user_id": user_id, "session_id": session_id, "key": key, "limit": page_size}
        )

    @operation
    def get(self, id: str) -> Call[types.StateEntry]:
        return Call("GET", path("state", id))

    @operation
    def delete(self, id: str) -> Call[None]:
        return Call("DELETE", path("state", id))
