import json
import re
import subprocess

import psutil
import pytest

from tests.product import temporary_product

pytestmark = pytest.mark.slow


def test_the_printed_curl_lines_remember_and_recall(live_product):
    lines = re.findall(r"^ *(curl .*)$", live_product.output, re.MULTILINE)
    remembered, recalled = (json.loads(subprocess.check_output(["sh", "-c", line])) for line in lines)
    assert remembered["decisions"]
    assert "Lisbon" in recalled["results"][0]["content"]


def test_the_printed_password_opens_the_admin_with_its_styles(live_product):
    with live_product.client() as browser:
        page = browser.get("/admin/login/")
        stylesheet = re.search(r'href="(/static/[^"]+\.css)"', page.text).group(1)
        assert browser.get(stylesheet).status_code == 200
        form = {"username": "admin", "password": live_product.password}
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        assert browser.post("/admin/login/", data=form).status_code == 302


def test_probes_answer_under_any_host_name(live_product):
    with live_product.client() as client:
        assert client.get("/healthz", headers={"Host": "pod.invalid"}).status_code == 200
        checks = client.get("/readyz", headers={"Host": "pod.invalid"}).json()["checks"]
    assert checks == {"database": True, "search": True, "worker": True}


def test_a_chunked_request_is_read_whole(live_product):
    body = json.dumps({"user_id": "chunked", "content": "记" * 1000}).encode()
    with live_product.client() as client:
        reply = client.post(
            "/api/v1/memories/", content=iter([body[:99], body[99:]]), headers={"Content-Type": "application/json"}
        )
    assert reply.json()["memory"]["content"] == "记" * 1000


def test_only_the_web_server_listens_and_only_on_loopback(live_product):
    named = [live_product.child(name) for name in ("postgres", "valkey", "serve", "worker", "beat")]
    sockets = [each for process in named + named[2].children() for each in process.net_connections("tcp")]
    assert {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN} == {("127.0.0.1", live_product.port)}


def test_a_second_up_on_the_same_data_names_the_first(live_product):
    second = live_product.run("up", "--port", str(live_product.port))
    assert second.returncode == 1
    assert f"Already running on {live_product.data_dir} (process {live_product.process.pid}" in second.stderr
    assert live_product.is_ready()


def test_a_taken_port_is_refused_before_anything_starts(live_product):
    with temporary_product() as other:
        refused = other.run("up", "--port", str(live_product.port))
        assert not (other.data_dir / "postgres").exists()
    assert refused.returncode == 1
    assert refused.stderr == f"memplatform: Port {live_product.port} is already in use. Choose another with --port.\n"


def test_only_the_superuser_shell_sees_across_tenants(live_product):
    live_product.create_tenant("beside-up")
    query = ["--", "-Atc", "SELECT count(DISTINCT tenant_id) FROM tenants_namespace"]
    assert int(live_product.run("dbshell", "--superuser", *query).stdout) >= 2
    assert "no tenant is set" in live_product.run("dbshell", *query).stderr
