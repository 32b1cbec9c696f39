import pytest
import redis

from memplatform.heartbeat import broker


@pytest.fixture
def broker_outage(db, tmp_path):
    """Call it to cut this process's probes and metrics off from the broker, and what it returns to end that."""
    client = broker()
    working = client.connection_pool

    def end():
        client.connection_pool = working

    def begin():
        client.connection_pool = redis.ConnectionPool.from_url(f"unix://{tmp_path}/none.sock")
        return end

    yield begin
    end()
