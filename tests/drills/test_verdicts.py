"""Each check of the drills can fail."""

from dataclasses import fields, replace
from random import Random
from uuid import uuid4

import pytest

from drills import verdicts
from drills.verdicts import OF_A_FACT, OF_A_MESSAGE, SHARED, Effects, Exchange, mark


def exchange(text="", *, tenant=0, status=200, action="search"):
    found = {"marks": verdicts.marks_in(text), "ids": verdicts.ids_in(text), "excerpt": text}
    return Exchange(action=action, tenant=tenant, owner="ada", allowed=[200, 404], status=status, seconds=1, **found)


def test_writes_that_took_effect_once_pass():
    writes = {"said": OF_A_MESSAGE, "stated": OF_A_FACT}
    assert verdicts.not_exactly_once(writes, writes) == []


@pytest.mark.parametrize("field", [field.name for field in fields(Effects)])
@pytest.mark.parametrize("error", [1, -1])
def test_one_row_too_many_or_too_few_fails(field, error):
    found = replace(OF_A_MESSAGE, **{field: getattr(OF_A_MESSAGE, field) + error})
    [fault] = verdicts.not_exactly_once({"said": OF_A_MESSAGE}, {"said": found})
    assert field in fault


def test_a_lost_write_fails_and_so_does_a_run_without_writes():
    assert verdicts.not_exactly_once({"stated": OF_A_FACT}, {})
    assert verdicts.not_exactly_once({}, {})


@pytest.mark.parametrize("status", [0, 400, 429, 500, 503])
def test_a_status_that_the_action_does_not_allow_fails(status):
    assert verdicts.bad_statuses([exchange(), exchange(status=404)]) == []
    assert verdicts.bad_statuses([exchange(), exchange(status=status)])


def test_own_and_shared_text_is_not_foreign():
    row = uuid4()
    own = [exchange(f"{mark(0, 'ada')} {mark(0, SHARED)} {row}"), exchange(f"{row}"), exchange(f"{uuid4()}", tenant=1)]
    assert verdicts.foreign_rows(own) == []


@pytest.mark.parametrize("word", [mark(1, "ada"), mark(0, "bo"), mark(1, SHARED), mark(10, "ada").upper()])
def test_text_of_another_tenant_or_person_fails(word):
    assert verdicts.foreign_rows([exchange(f'"{mark(0, "ada")} and {word}."')])


def test_an_id_that_two_tenants_saw_fails():
    row = uuid4()
    assert verdicts.foreign_rows([exchange(f"{mark(0, 'ada')} {row}"), exchange(f"{row}", tenant=1)])


def test_replies_that_showed_nothing_prove_nothing():
    assert verdicts.foreign_rows([exchange("{}")])
    [fault] = verdicts.never_succeeded([exchange(), exchange(action="delete", status=404)], ["search", "delete"])
    assert "delete" in fault


def test_a_count_above_zero_fails():
    assert verdicts.unless_zero({"Deadlocks": 2, "Crowded slots": 0}) == ["Deadlocks: 2."]


@pytest.mark.parametrize("line", ["12:00 ERROR celery: Task raised", '{"level": "ERROR", "message": "Task raised"}'])
def test_a_logged_error_fails(line):
    assert verdicts.logged_errors("12:00 WARNING the broker failed with OperationalError.") == []
    assert "Task raised" in verdicts.logged_errors(f"fine\n{line}\n")[0]


def sizes(megabytes_at):
    random = Random(0)
    return [(second, megabytes_at(second) + random.uniform(-3, 3)) for second in range(120)]


@pytest.mark.parametrize("flat", [lambda t: 300, lambda t: 300 - t, lambda t: 400 if t > 110 else 300])
def test_noise_a_spike_or_shrinking_is_flat(flat):
    assert verdicts.not_flat("serve", sizes(flat)) == []


@pytest.mark.parametrize("leak", [lambda t: 300 + t / 10, lambda t: 300 + 4 * (t // 30), lambda t: 20 + t / 20])
def test_steady_or_stepwise_growth_fails(leak):
    assert verdicts.not_flat("serve", sizes(leak))


def test_too_few_samples_fail():
    assert verdicts.not_flat("serve", [(0, 300), (1, 300)])
