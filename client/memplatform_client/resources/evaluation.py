"""Evaluation: data sets, saved cases and runs."""

from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call, File, path
from memplatform_client.operations import Resource, S, listing, operation


class DataSets(Resource[S]):
    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.DataSet]:
        return Call("GET", "evaluation/data-sets/", params={"limit": page_size})

    @operation
    def upload(self, file: File, *, name: str | None = None) -> Call[types.DataSet]:
        return Call("POST", "evaluation/data-sets/", {"name": name}, file=file)

    @operation
    def schedule(self, **fields: Unpack[types.Schedule]) -> Call[types.DataSet]:
        return Call("PUT", "evaluation/schedule/", fields)

    @operation
    def delete(self, id: str) -> Call[None]:
        return Call("DELETE", path("evaluation", "data-sets", id))


class Cases(Resource[S]):
    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.SavedCase]:
        return Call("GET", "evaluation/cases/", params={"limit": page_size})

    @operation
    def create(self, **fields: Unpack[types.NewCase]) -> Call[types.SavedCase]:
        return Call("POST", "evaluation/cases/", fields)

    @operation
    def delete(self, id: str) -> Call[None]:
        return Call("DELETE", path("evaluation", "cases", id))


class Runs(Resource[S]):
    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.EvaluationRun]:
        return Call("GET", "evaluation/runs/", params={"limit": page_size})

    @operation
    def create(self, **fields: Unpack[types.RunRequest]) -> Call[types.EvaluationRun]:
        return Call("POST", "evaluation/runs/", fields)

    @operation
    def get(self, id: str) -> Call[types.EvaluationRun]:
        return Call("GET", path("evaluation", "runs", id))

    @listing
    def failures(self, id: str, *, page_size: int | None = None) -> Call[types.FailedCase]:
        return Call("GET", path("evaluation", "runs", id, "failures"), params={"limit": page_size})

    @operation
    def compare(self, id: str, baseline: str) -> Call[types.Comparison]:
        return Call("GET", path("evaluation", "runs", id, "compare", baseline))
