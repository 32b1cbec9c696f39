import pytest
from django.test import Client
from django.utils import timezone

from tenants.models import SignInCount
from tenants.services import sign_in
from tests.operators import new_operator
from tests.support import at_once

RIGHT = "the right password"


@pytest.fixture
def name(tenant, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    SignInCount.objects.all().delete()
    return new_operator(tenant, password=RIGHT).username


def attempt(name, password="wrong", *, place=1, client=None):
    """`place` only sets the address that the test client reports."""
    body = {"username": name, "password": password}
    return (client or Client()).post("/admin/login/", body, REMOTE_ADDR=f"192.0.2.{place}").status_code


def test_guesses_stop_at_the_limit_for_a_while_whether_or_not_the_name_exists(name):
    for guessed in (name, "nobody"):
        assert sorted(at_once([lambda guessed=guessed: attempt(guessed)] * 7)) == [200] * 5 + [429] * 2
    ends = set(SignInCount.objects.values_list("expires_at", flat=True))
    assert attempt(name, RIGHT) == 429
    assert set(SignInCount.objects.values_list("expires_at", flat=True)) == ends
    assert name not in str(list(SignInCount.objects.values()))
    SignInCount.objects.update(expires_at=timezone.now())
    assert attempt(name, RIGHT) == 302


def test_one_address_cannot_lock_out_another(name, monkeypatch):
    monkeypatch.setattr(sign_in, "PER_NAME", 6)
    assert [attempt(name) for _ in range(8)][-1] == 429
    assert attempt(name, RIGHT, place=2) == 302


def test_guesses_from_many_addresses_stop_but_a_known_browser_gets_in(name, tenant, monkeypatch):
    monkeypatch.setattr(sign_in, "PER_NAME", 2)
    known, known_as_another = Client(), Client()
    attempt(name, RIGHT, client=known)
    attempt(new_operator(tenant, password=RIGHT).username, RIGHT, client=known_as_another)
    assert [attempt(name, place=place) for place in (1, 2, 3)] == [200, 200, 429]
    assert attempt(name, RIGHT, client=known_as_another) == 429
    assert attempt(name, RIGHT, client=known) == 302


def test_one_address_cannot_try_many_names_and_successes_do_not_count(name, monkeypatch):
    monkeypatch.setattr(sign_in, "PER_ADDRESS", 2)
    assert {attempt(name, RIGHT) for _ in range(6)} == {302}
    assert [attempt(f"guess-{number}") for number in range(3)] == [200, 200, 429]
