"""These kill things, so they share a product of their own, in an awkward place."""

import signal
import stat

import pytest

from memplatform.datadir import DataDir
from tests.product import eventually, survivors, temporary_product

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shared_product():
    with temporary_product(name="记忆, it's a long name " * 7 + "!") as product:
        yield product


@pytest.fixture
def product(shared_product):
    if shared_product.process is None or shared_product.process.poll() is not None:
        shared_product.start()
    return shared_product


def remember(product, user_id):
    message = {"role": "user", "content": "I live in Lisbon."}
    with product.client() as client:
        body = {"user_id": user_id, "session_id": "s", "wait": True, "messages": [message]}
        return client.post("/api/v1/messages/", json=body)


def recall(product, user_id):
    with product.client() as client:
        reply = client.post("/api/v1/search/", json={"user_id": user_id, "query": "Where do I live?"})
    return " ".join(result["content"] for result in reply.json()["results"])


def test_children_that_die_are_restarted(product):
    killed = [product.child(name) for name in ("postgres", "valkey", "serve", "worker", "beat")]
    for process in killed:
        process.kill()
    eventually(lambda: product.output.count("restarting it") >= len(killed) and product.is_ready())
    assert remember(product, "after-crash").status_code == 200


def test_kill_9_leaves_no_process_and_loses_no_data(product):
    assert remember(product, "before-kill").status_code == 200
    processes = product.descendants()
    product.stop(signal.SIGKILL)
    eventually(lambda: not survivors(processes))

    product.start()
    assert "API key:" not in product.output
    assert "Lisbon" in recall(product, "before-kill")


def test_ctrl_c_leaves_nothing_behind_and_nothing_loosened(product):
    processes = product.descendants()
    assert product.stop(signal.SIGINT) == 0
    assert survivors(processes) == []
    assert not DataDir(product.data_dir).sockets.exists()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (product.data_dir, product.data_dir.parent)} == {0o700}


def test_a_first_start_stopped_while_migrating_is_finished_by_the_next_command():
    with temporary_product() as product:
        product.launch()
        product.wait_for_output("Creating the tables")
        processes = product.descendants()
        assert product.stop() == 0
        assert survivors(processes) == []
        assert "Traceback" not in product.output

        assert product.create_tenant("without-up")
        assert not (product.data_dir / "postgres" / "postmaster.pid").exists()
