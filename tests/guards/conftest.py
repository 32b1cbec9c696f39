import pytest

from tests.guards.world import build_world


@pytest.fixture(scope="session")
def shared_world(worker):
    return build_world()


@pytest.fixture
def world(db, shared_world):
    """Built once, for tests that change nothing in it."""
    return shared_world
