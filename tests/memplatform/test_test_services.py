import pytest
from django.db import connection

from memplatform.celery import app


@pytest.mark.django_db
def test_the_suite_runs_as_a_role_that_row_security_binds():
    with connection.cursor() as cursor:
        cursor.execute("SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user")
        assert cursor.fetchone() == (False, False)


@pytest.mark.django_db
def test_the_database_has_vectors_and_understands_unicode():
    with connection.cursor() as cursor:
        cursor.execute("SELECT '[3,4]'::vector <-> '[0,0]', length('记忆'), lower('É')")
        assert cursor.fetchone() == (5, 2, "é")


@pytest.mark.django_db
def test_the_broker_carries_a_message():
    with app.connection_for_write() as broker, broker.SimpleQueue("echo") as queue:
        queue.put({"job": 1})
        assert queue.get(timeout=5).payload == {"job": 1}
