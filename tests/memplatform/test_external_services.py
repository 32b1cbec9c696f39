"""The test run's own servers stand in for external ones."""

from urllib.parse import quote

import pytest
from django.conf import settings
from django.db import connection

from tests.product import free_port, temporary_product

pytestmark = pytest.mark.slow


def external(*, role):
    host = quote(connection.settings_dict["HOST"], safe="")
    url = f"postgres://{role}@{host}/{connection.settings_dict['NAME']}"
    return {"DATABASE_URL": url, "BROKER_URL": settings.CELERY_BROKER_URL}


@pytest.mark.django_db
@pytest.mark.parametrize("command", ["serve", "worker"])
def test_a_role_that_bypasses_row_security_is_refused(command):
    with temporary_product(env=external(role="postgres")) as product:
        refused = product.run(command)
        assert not (product.data_dir / "postgres").exists()
    assert refused.returncode == 1
    assert "bypasses row-level security" in refused.stderr


@pytest.mark.django_db
def test_a_database_that_refuses_the_connection_is_reported_with_its_reason():
    with temporary_product(env=external(role="stranger")) as product:
        refused = product.run("up", "--port", str(free_port()))
    assert refused.returncode == 1
    assert 'role "stranger" does not exist' in refused.stderr
    assert "Traceback" not in refused.stderr
