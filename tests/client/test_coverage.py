"""The client keeps step with the OpenAPI schema."""

import inspect
import re
from typing import get_args

import pytest
from memplatform_client import Client, types
from memplatform_client.operations import Resource, listing, operation

from tests.client import schema_types


@pytest.fixture(scope="module")
def schema():
    return schema_types.openapi_schema()


@pytest.fixture(scope="module")
def served(schema):
    routes = {re.sub(r"{\w+}", "ID", path.removeprefix("/api/v1/")): item for path, item in schema["paths"].items()}
    return {(method.upper(), path): details for path, methods in routes.items() for method, details in methods.items()}


@pytest.fixture(scope="module")
def offered():
    calls = {}
    with Client("http://127.0.0.1", "key") as client:
        for resource in [client, *(value for value in vars(client).values() if isinstance(value, Resource))]:
            for name, method in inspect.getmembers(type(resource), lambda m: isinstance(m, operation | listing)):
                parameters = inspect.signature(method.describe).parameters.values()
                arguments = {p.name: "ID" for p in parameters if p.kind is not p.VAR_KEYWORD}
                if name != "request":
                    call = method.describe(**arguments)
                    calls[call.method, call.path] = (call, method)
    return calls


def type_name(schema, body):
    name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    if name.endswith("Page"):
        return schema["components"]["schemas"][name]["properties"]["results"]["items"]["$ref"].rpartition("/")[2]
    return name


def test_every_operation_has_a_method_and_every_method_an_operation(served, offered):
    assert set(offered) == set(served)


def test_every_filter_can_be_given(served, offered):
    for route, (call, _) in offered.items():
        if call.method == "GET":
            filters = {p["name"] for p in served[route].get("parameters", ()) if p["in"] == "query"}
            assert set(call.params or ()) == filters - {"cursor"}, route


def test_an_idempotency_key_goes_wherever_the_server_honours_one(served, offered):
    for route, (call, _) in offered.items():
        honoured = any(p["name"] == "Idempotency-Key" for p in served[route].get("parameters", ()))
        assert call.takes_idempotency_key == honoured, route


def test_methods_are_annotated_with_the_types_of_their_operations(schema, served, offered):
    for route, (call, method) in offered.items():
        annotations = method.describe.__annotations__
        if "fields" in annotations:
            expected = getattr(types, type_name(schema, served[route]["requestBody"]))
            assert get_args(annotations["fields"]) == (expected,), route
        if call.method != "DELETE" and not call.save_to:
            replies = [reply for status, reply in served[route]["responses"].items() if status.startswith("2")]
            assert get_args(annotations["return"])[0] in [getattr(types, type_name(schema, r)) for r in replies], route


def test_the_types_are_those_of_the_schema(schema):
    assert schema_types.TARGET.read_text() == schema_types.source(schema), "run: python -m tests.client.schema_types"
