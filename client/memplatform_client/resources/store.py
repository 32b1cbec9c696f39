"""The key-value store's own routes. `MemplatformStore` offers them as a LangGraph store."""

from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call
from memplatform_client.operations import Resource, S, operation


class Store(Resource[S]):
    @operation
    def write(self, **fields: Unpack[types.StoreWrite]) -> Call[types.StoreWrittenOrNotStored]:
        return Call("POST", "store/write/", fields)

    @operation
    def get(self, **fields: Unpack[types.StoreGet]) -> Call[types.StoreGot]:
        return Call("POST", "store/get/", fields, only_reads=True)

    @operation
    def search(self, **fields: Unpack[types.StoreSearch]) -> Call[types.StoreFound]:
        return Call("POST", "store/search/", fields, only_reads=True)

    @operation
    def labels(self, **fields: Unpack[types.StoreLabels]) -> Call[types.StorePaths]:
        return Call("POST", "store/labels/", fields, only_reads=True)
