"""Schemathesis over the whole OpenAPI schema, in this process, where no webhook is ever resolved or called.

FUZZ_EXAMPLES=200 FUZZ_SEED=7 pytest -m slow tests/fuzz    # the long run
"""

import os
from collections import Counter
from random import Random
from unittest.mock import Mock

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from django.test import override_settings
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from memories.providers.reranker import RerankerUnavailable
from tests.fuzz.cases import KNOWN_ROUTES, aim, boundary_cases, known_case, random_cases, shape
from tests.guards.world import USER, build_world

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "10"))
SEED = int(os.environ.get("FUZZ_SEED", "0"))
BOUNDARIES_PER_EXAMPLE = 4
CHANGE_THE_RULES = ("namespaces/", "tenant/", "people/", "erasures/", "webhooks/")

# That all allowed data is accepted cannot be checked: JSON Schema does not state the rules across fields and rows, such
# as "a user_id or shared, not both" and "this conflict offers no keep_both". One request for each route must succeed.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


@pytest.fixture(scope="module")
def operations(worker):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/?format=json", get_wsgi_application())
    # Every request carries the key, so no case may count on its absence. The guards test routes without one.
    schema.config.generation.update(with_security_parameters=False)
    found = [result.ok() for result in schema.get_all_operations()]
    return {shape(operation.label): operation for operation in found}


@pytest.fixture(scope="module")
def spare_worlds():
    """A world takes a second to build, so a test hands on one that it left usable."""
    return []


@pytest.fixture(autouse=True)
def without_reranker(db, settings, monkeypatch):
    """A thorough search then answers with a warning, and downloads nothing."""
    settings.MEMPLATFORM_RERANKER_MODEL = "absent"
    monkeypatch.setattr("memories.reranking.load_reranker", Mock(side_effect=RerankerUnavailable("There is none.")))


def test_no_operation_is_left_out(operations):
    assert set(operations) == set(KNOWN_ROUTES)


@pytest.mark.parametrize("name", KNOWN_ROUTES)
def test_replies_match_the_schema_and_what_it_forbids_is_refused(name, operations, spare_worlds, record_property):
    operation, route = operations[name], KNOWN_ROUTES[name]
    # No case can guess the id of the caller's own key or the slug of its tenant, so neither is ever removed.
    world = spare_worlds.pop() if spare_worlds else build_world()
    boundaries = boundary_cases(operation)
    Random(SEED).shuffle(boundaries)
    cases = [*boundaries[: EXAMPLES * BOUNDARIES_PER_EXAMPLE], *random_cases(operation, count=EXAMPLES, seeded_by=SEED)]
    statuses, faults = Counter(), {}

    def send(case):
        with override_settings(MEMPLATFORM_WAIT_SECONDS=0.3):
            reply = case.call(headers={"Authorization": f"Bearer {world.api.key}"})
        statuses[reply.status_code] += 1
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as group:
            for fault in group.exceptions:
                sent = f"{case.method} {case.query!r:.300} {case.body!r:.500}"
                faults.setdefault(f"{fault.title}: {fault.message:.400}", f"{sent} -> {reply.content!r:.200}")
        return reply.status_code

    if send(known_case(operation, route, world)) >= 300:  # an earlier operation used up its target
        world = build_world()
        assert send(known_case(operation, route, world)) < 300
    for turn, case in enumerate(cases):
        # A conflict is resolved only once.
        if name.endswith("/resolve/") and not world.api.conflicts(user_id=USER):
            world = build_world()
        aim(case, route, world, turn)
        send(case)

    if not (route.writes and route.path.startswith(CHANGE_THE_RULES)):
        spare_worlds.append(world)
    record_property("statuses", dict(statuses))
    assert not faults, "\n\n".join(f"{fault}\n{sent}" for fault, sent in faults.items())
    assert not statuses[429], "A rate limit kept cases from the views."
    world.api.get("tenant/")
