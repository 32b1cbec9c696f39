import threading

import httpx
import pytest
from django.test import Client

from memplatform import health
from memplatform.observability import worker_liveness


def test_a_web_server_stays_in_service_without_the_broker(broker_outage, monkeypatch):
    monkeypatch.setattr(health, "_search_ready", threading.Event())
    broker_outage()
    assert Client().get("/readyz/web").status_code == 503

    health._search_ready.set()

    assert Client().get("/readyz/web").status_code == 200
    assert Client().get("/readyz").status_code == 503


@pytest.fixture
def probed(db):
    liveness = worker_liveness.Liveness()
    with worker_liveness.serve_liveness(liveness, host="127.0.0.1", port=0) as server:
        yield liveness, lambda: httpx.get(f"http://127.0.0.1:{server.server_port}/healthz", trust_env=False).status_code
        server.shutdown()


def test_a_worker_is_dead_only_if_it_stalls_while_the_broker_answers(probed, broker_outage):
    liveness, probe = probed
    assert probe() == 200
    liveness.note_turn()
    assert probe() == 200

    liveness._excused_at -= worker_liveness.STALLED_SECONDS
    assert probe() == 503

    broker_outage()
    assert probe() == 200
