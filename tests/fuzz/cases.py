"""Schemathesis's requests for one operation, pointed at rows that exist so that they get past 404."""

import re
from copy import deepcopy

from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.guards.routes import ROUTES
from tests.guards.world import MARKER, PLACE

PREFIX = "/api/v1/"
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def shape(name):
    return PLACEHOLDER.sub("{}", name.replace(PREFIX, ""))


KNOWN_ROUTES = {shape(route.name): route for route in reversed(ROUTES)}


def boundary_cases(operation):
    """Each constraint of the schema, just kept and just broken."""
    schema = operation.schema
    modes = list(GenerationMode)
    return list(
        schema.iter_coverage_cases(operation, generation_modes=modes, generation_config=schema.config.generation)
    )


def random_cases(operation, *, count, seeded_by):
    cases = []

    @seed(seeded_by)
    @settings(max_examples=count, phases=[Phase.generate], database=None)
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def keep(case):
        cases.append(case)

    keep()
    return cases


def known_case(operation, route, world):
    """A request that succeeds."""
    data = _known_data(route, world)
    if route.file:
        parts = {"body": {**data, "file": route.file}, "media_type": "multipart/form-data"}
    elif operation.body:
        parts = {"body": data, "media_type": "application/json"}
    else:
        parts = {"query": data}
    return operation.Case(path_parameters=_path_ids(operation, route, world), **parts)


def aim(case, route, world, turn):
    """Make some of a case real, by turns. Schemathesis judges anew whether the schema allows what was changed."""
    if turn % 8 == 7:
        return
    if case.path_parameters:
        real = _path_ids(case.operation, route, world)
        case.path_parameters = {name: _real_id(value, real[name]) for name, value in case.path_parameters.items()}
    part = "body" if case.operation.body else "query"
    made = getattr(case, part)
    if not isinstance(made, dict) or not made or route.file:
        return
    names = {**PLACE, "session_id": f"chat-{MARKER}"}
    ids = {"memory_id": world.ids["memory"], "trace_id": world.ids["search"]}
    made = {name: _real_id(value, ids.get(name, value)) for name, value in deepcopy(made).items()}
    if turn % 2:
        # Among many random fields one is nearly always refused, which would hide the others.
        name, value = list(made.items())[turn // 2 % len(made)]
        made = {**_known_data(route, world), name: value}
    elif turn % 4:
        made |= {name: real for name, real in names.items() if name in made}
    setattr(case, part, made)


def _real_id(value, real):
    return real if isinstance(value, str) and UUID.fullmatch(value) else value


def _known_data(route, world):
    return {name: v.format(**world.ids) if isinstance(v, str) else v for name, v in (route.data or {}).items()}


def _path_ids(operation, route, world):
    ids = [world.ids[name] for name in PLACEHOLDER.findall(route.path)]
    return dict(zip(PLACEHOLDER.findall(operation.path), ids, strict=True))
