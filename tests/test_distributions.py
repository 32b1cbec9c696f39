"""Both distributions, installed as a user would install them, away from the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.product import temporary_product

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[1]
MAIN_JOB = """
import importlib.util
from memplatform_client import Client

assert importlib.util.find_spec("django") is None
memory = Client()
memory.request("POST", "messages/", json={
    "user_id": "u1", "wait": True, "messages": [{"role": "user", "content": "I moved to Lisbon last month."}]
})
print(memory.request("POST", "context/", json={"user_id": "u1", "query": "我住在哪里？"})["text"])
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files under version control, as they are now, in a repository of their own."""
    copy = tmp_path_factory.mktemp("repository")
    for name in filter(None, run("git", "ls-files", "-z", cwd=ROOT).split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=copy)
    return copy


def from_wheels(repository, folder):
    run("uv", "build", "--all-packages", "--out-dir", folder, cwd=repository)
    return next(folder.glob("memplatform-*.whl")), next(folder.glob("memplatform_client-*.whl"))


def from_git(repository, folder):
    url = f"git+{repository.as_uri()}"
    return f"memplatform @ {url}", f"memplatform-client @ {url}#subdirectory=client"


def install(requirement, folder, repository):
    locked = folder.with_suffix(".txt")
    locked.write_text(run("uv", "export", "--frozen", "--no-hashes", "--no-emit-workspace", cwd=repository))
    run("uv", "venv", folder, cwd=folder.parent)
    run("uv", "pip", "install", "--python", folder, "--constraints", locked, requirement, cwd=folder.parent)
    return folder / "bin"


def signed_in(product):
    browser = httpx.Client(base_url=product.url, trust_env=False, follow_redirects=True, timeout=60)
    browser.get("/admin/login/")
    form = {"username": "admin", "password": product.password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    browser.post("/admin/login/", data=form).raise_for_status()
    return browser


@pytest.mark.parametrize("source", [from_wheels, from_git])
def test_the_installed_server_and_client_remember_recall_and_show_every_page(source, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    server, client = source(repository, tmp_path / "dist")
    server, client = install(server, tmp_path / "server", repository), install(client, tmp_path / "client", repository)

    with temporary_product(command=[server / "memplatform"]) as product:
        product.start()
        env = os.environ | {"MEMPLATFORM_URL": product.url, "MEMPLATFORM_API_KEY": product.key}
        assert "Lisbon" in run(client / "python", "-c", MAIN_JOB, env=env)

        browser = signed_in(product)
        pages = set(re.findall(r'href="(/admin/\w+/[\w/-]+/)"', browser.get("/admin/").text))
        texts = [browser.get(page).raise_for_status().text for page in pages]
        for file in {file for text in texts for file in re.findall(r'"(/static/[^"]+)"', text)}:
            browser.get(file).raise_for_status()
        assert len(pages) > 10
        assert any("Lisbon" in text for text in texts)
        assert "记忆" in browser.get("/admin/", headers={"Accept-Language": "zh-hans"}).text
        browser.close()
