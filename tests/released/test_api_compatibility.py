"""A program that was written against a released API keeps working."""

import json
from copy import deepcopy

import pytest
from drf_spectacular.generators import SchemaGenerator

from tests.released.compatibility import breaking_changes
from tests.released.samples import RELEASES


@pytest.fixture(scope="module")
def schema():
    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_todays_schema_breaks_no_released_one(release, schema):
    assert list(breaking_changes(json.loads((release / "openapi.json").read_text()), schema)) == []


def changed(schema, component, change):
    copy = deepcopy(schema)
    change(copy["components"]["schemas"][component] if component else copy["paths"])
    return copy


@pytest.mark.parametrize(
    ("component", "change", "flagged"),
    [
        (None, lambda paths: paths.pop("/api/v1/search/"), "POST /api/v1/search/: was removed"),
        (None, lambda paths: paths["/api/v1/messages/"]["post"]["responses"].pop("202"), "no longer answers 202"),
        (None, lambda paths: paths["/api/v1/messages/"]["get"]["parameters"].clear(), "query:user_id: was removed"),
        ("Search", lambda body: body["properties"].pop("as_of"), "body.as_of: was removed"),
        ("Search", lambda body: body["required"].append("user_id"), "user_id: is now required"),
        ("Search", lambda body: body["properties"]["top_k"].update(maximum=20), "top_k: maximum is stricter"),
        ("Search", lambda body: body["properties"]["top_k"].update(default=3), "top_k: has another default"),
        ("Search", lambda body: body["properties"]["mode"]["enum"].pop(), "no longer takes 'thorough'"),
        ("MemoryResult", lambda reply: reply["properties"].pop("evidence"), "results[].evidence: was removed"),
        ("MemoryResult", lambda reply: reply["required"].remove("score"), "score: may now be absent"),
        ("MemoryResult", lambda reply: reply["properties"]["score"].update(type=["number", "null"]), "may now be null"),
    ],
)
def test_a_breaking_change_is_flagged(schema, component, change, flagged):
    assert flagged in "\n".join(breaking_changes(schema, changed(schema, component, change)))


@pytest.mark.parametrize(
    ("component", "change"),
    [
        ("Search", lambda body: body["properties"].update(language={"type": "string"})),
        ("Search", lambda body: body["properties"]["top_k"].update(maximum=5000)),
        ("MemoryResult", lambda reply: reply["properties"].update(language={"type": "string"})),
    ],
)
def test_an_addition_is_not(schema, component, change):
    assert list(breaking_changes(schema, changed(schema, component, change))) == []
