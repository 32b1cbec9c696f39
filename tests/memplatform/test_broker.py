import pytest
from kombu.exceptions import OperationalError

from memplatform.celery import app


def test_publishing_to_a_dead_broker_fails_without_waiting_to_retry(monkeypatch, tmp_path):
    pauses = []
    monkeypatch.setattr("kombu.utils.functional.sleep", pauses.append)
    monkeypatch.setattr("redis.retry.sleep", pauses.append)
    with app.connection_for_write(f"redis+socket://{tmp_path}/gone") as broker, pytest.raises(OperationalError):
        app.send_task("anything", connection=broker, ignore_result=True)
    assert pauses == []
