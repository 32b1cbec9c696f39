"""Erasure, export, import, opt-outs and legal holds."""

from os import PathLike
from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call, File, path
from memplatform_client.operations import Resource, S, listing, operation


class Erasures(Resource[S]):
    @operation
    def create(self, **fields: Unpack[types.ErasureRequest]) -> Call[types.Erasure]:
        return Call("POST", "erasures/", fields)

    @operation
    def preview(self, **fields: Unpack[types.ErasureTarget]) -> Call[types.ErasurePreview]:
        return Call("POST", "erasures/preview/", fields, only_reads=True)

    @listing
    def list(self, *, user_id: str | None = None, page_size: int | None = None) -> Call[types.Erasure]:
        return Call("GET", "erasures/", params={"user_id": user_id, "limit": page_size})

    @operation
    def get(self, id: str) -> Call[types.Erasure]:
        return Call("GET", path("erasures", id))

    @operation
    def scan(self, id: str) -> Call[types.ErasureScan]:
        return Call("GET", path("erasures", id, "scan"))


class Exports(Resource[S]):
    @operation
    def create(self, **fields: Unpack[types.ExportRequest]) -> Call[types.Export]:
        return Call("POST", "exports/", fields)

    @listing
    def list(self, *, user_id: str | None = None, page_size: int | None = None) -> Call[types.Export]:
        return Call("GET", "exports/", params={"user_id": user_id, "limit": page_size})

    @operation
    def get(self, id: str) -> Call[types.Export]:
        return Call("GET", path("exports", id))

    @operation
    def download(self, id: str, *, to: str | PathLike[str]) -> Call[None]:
        """Streams the archive to a file, from the client's own URL whatever `download_url` says."""
        return Call("GET", path("exports", id, "download"), save_to=to)


class Imports(Resource[S]):
    @operation
    def create(
        self,
        file: File,
        *,
        user_id: str | None = None,
        namespace: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        date_order: str | None = None,
        wait: bool | None = None,
    ) -> Call[types.Import]:
        return Call(
            "POST",
            "imports/",
            {
                "user_id": user_id,
                "namespace": namespace,
                "format": format,
                "encoding": encoding,
                "date_order": date_order,
                "wait": wait,
            },
            file=file,
        )

    @operation
    def preview(
        self,
        file: File,
        *,
        user_id: str | None = None,
        namespace: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        date_order: str | None = None,
    ) -> Call[types.ImportPreview]:
        return Call(
            "POST",
            "imports/preview/",
            {
                "user_id": user_id,
                "namespace": namespace,
                "format": format,
                "encoding": encoding,
                "date_order": date_order,
            },
            file=file,
            only_reads=True,
        )

    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.Import]:
        return Call("GET", "imports/", params={"limit": page_size})

    @operation
    def get(self, id: str) -> Call[types.Import]:
        return Call("GET", path("imports", id))

    @listing
    def problems(self, id: str, *, page_size: int | None = None) -> Call[types.ImportProblem]:
        return Call("GET", path("imports", id, "problems"), params={"limit": page_size})


class People(Resource[S]):
    @operation
    def opt_out(self, *, user_id: str) -> Call[types.OptOut]:
        return Call("GET", "people/opt-out/", params={"user_id": user_id})

    @operation
    def set_opt_out(self, **fields: Unpack[types.OptOut]) -> Call[types.OptOut]:
        return Call("PUT", "people/opt-out/", fields)

    @operation
    def legal_hold(self, *, user_id: str) -> Call[types.PersonHold]:
        return Call("GET", "people/legal-hold/", params={"user_id": user_id})

    @operation
    def set_legal_hold(self, **fields: Unpack[types.PersonHold]) -> Call[types.PersonHold]:
        return Call("PUT", "people/legal-hold/", fields)
