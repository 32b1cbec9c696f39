"""The tenant's policies, namespaces and keys."""

from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call, path
from memplatform_client.operations import Resource, S, listing, operation


class Tenant(Resource[S]):
    @operation
    def get(self) -> Call[types.Tenant]:
        return Call("GET", "tenant/")

    @operation
    def update(self, **fields: Unpack[types.TenantPolicy]) -> Call[types.Tenant]:
        return Call("PATCH", "tenant/", fields)

    @operation
    def legal_hold(self) -> Call[types.TenantHold]:
        return Call("GET", "tenant/legal-hold/")

    @operation
    def set_legal_hold(self, **fields: Unpack[types.TenantHold]) -> Call[types.TenantHold]:
        return Call("PUT", "tenant/legal-hold/", fields)


class Namespaces(Resource[S]):
    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.Namespace]:
        return Call("GET", "namespaces/", params={"limit": page_size})

    @operation
    def put(self, **fields: Unpack[types.Namespace]) -> Call[types.Namespace]:
        """Sets the policy of the namespace of this name, and creates it if need be."""
        return Call("POST", "namespaces/", fields)

    @operation
    def get(self, id: str) -> Call[types.Namespace]:
        return Call("GET", path("namespaces", id))

    @operation
    def update(self, id: str, **fields: Unpack[types.Policy]) -> Call[types.Namespace]:
        return Call("PATCH", path("namespaces", id), fields)


class Keys(Resource[S]):
    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.Key]:
        return Call("GET", "keys/", params={"limit": page_size})

    @operation
    def create(self, **fields: Unpack[types.NewKey]) -> Call[types.Key]:
        return Call("POST", "keys/", fields)

    @operation
    def revoke(self, id: str) -> Call[None]:
        return Call("DELETE", path("keys", id))
