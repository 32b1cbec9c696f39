"""Tests commit for real. Each has a tenant of its own, so none needs a rollback or a flush."""

import pytest
from celery.contrib.testing.worker import start_worker
from django.db import connections
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.stubs.webhooks import network
from tests.support import Api, new_tenant
from webhooks.posting import new_transport

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def same_draws_on_every_run():
    """Hypothesis mixes in the constants of whatever modules are loaded, so a seed's draws would follow test order."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(scope="session", autouse=True)
def sealed_webhooks():
    """Whatever a test registers, and even if the address guard is broken, only a test's own receiver is reached."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("webhooks.addresses.look_up", network.look_up)
        patch.setattr("webhooks.posting.new_transport", network.sealing(new_transport))
        yield


@pytest.fixture
def db(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        yield


@pytest.fixture(scope="session")
def worker(django_db_setup, django_db_blocker):
    """A real Celery worker on the real broker, in a thread, so that it sees a test's settings."""
    from memplatform.celery import app

    with (
        django_db_blocker.unblock(),
        start_worker(app, pool="threads", concurrency=3, perform_ping_check=False, shutdown_timeout=30),
    ):
        yield
    connections.close_all()


@pytest.fixture
def tenant(db):
    return new_tenant()


@pytest.fixture
def actor(tenant):
    from tenants.actors import system_actor

    return system_actor(tenant.id)


@pytest.fixture
def api(tenant, worker):
    return Api.root_of(tenant)


@pytest.fixture
def other_api(db, worker):
    return Api.root_of(new_tenant())
