"""Fixtures for tests that reach the live product through the client."""

from uuid import uuid4

import pytest
from memplatform_client import Client


@pytest.fixture
def memplatform(live_product):
    with Client(live_product.url, live_product.key, trust_env=False) as client:
        yield client


@pytest.fixture
def user():
    return f"user-{uuid4().hex}"
