"""Drives the real `memplatform` command in subprocesses. As a plugin, it gives the `live_product` fixture."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

from memplatform.embedded.process import is_alive

COMMAND = [sys.executable, "-m", "memplatform"]
# Long enough for the first download of the model.
PATIENCE_SECONDS = 600


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, *, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.05)
    return result


def survivors(processes):
    return [process for process in processes if is_alive(process)]


class Product:
    """One data directory. `key` and `password` are what the first `up` printed."""

    def __init__(self, data_dir, *, env=None, command=COMMAND):
        self.command = command
        self.data_dir = data_dir
        self.env = env or {}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.key = self.password = self.process = None
        self._log = data_dir.with_name(f"{data_dir.name}.log")

    def run(self, *arguments):
        """Any other command on the same data."""
        command = [*self.command, "--data-dir", self.data_dir, *arguments]
        return subprocess.run(
            command, env=os.environ | self.env, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
        )

    def create_tenant(self, slug):
        """Returns its key."""
        created = self.run("tenant", "create", slug, "--json")
        assert created.returncode == 0, created.stderr
        return json.loads(created.stdout)["api_key"]

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key or self.key}"}
        return httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=90)

    def launch(self):
        command = [*self.command, "up", "--data-dir", self.data_dir, "--port", str(self.port)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, env=os.environ | self.env, stdout=log, stderr=log, umask=0o077)

    def start(self):
        self.launch()
        self.wait_for_output("is ready at")
        if printed := re.search(r"Password: +(\S+)\n +API key: +(\S+)", self.output):
            self.password, self.key = printed.groups()

    def wait_for_output(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, seconds=PATIENCE_SECONDS)
        assert text in self.output, self.output

    @property
    def output(self):
        return self._log.read_text()

    def is_ready(self):
        try:
            return httpx.get(f"{self.url}/readyz", trust_env=False, timeout=30).status_code == 200
        except httpx.TransportError:
            return False

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, name):
        """`postgres`, `valkey`, `serve`, `worker` or `beat`."""
        return psutil.Process(json.loads((self.data_dir / "run" / f"{name}.process").read_text())["pid"])

    def stop(self, number=signal.SIGTERM):
        if self.process is None:
            return None
        self.process.send_signal(number)
        return self.process.wait(90)


@contextmanager
def temporary_product(*, name="data", **options):
    with tempfile.TemporaryDirectory(prefix="memplatform-live-") as private:
        product = Product(Path(private).resolve() / name, **options)
        try:
            yield product
        finally:
            product.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "live_product" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def live_product():
    """A running `memplatform up`, shared by the whole run. Use your own `user_id`, or `create_tenant`."""
    with temporary_product() as product:
        product.start()
        yield product
