"""The manual's examples run, its links lead somewhere, and it names every setting."""

import argparse
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from evaluation.datasets import read_data_set
from examples.scripted_model import ScriptedModel
from memplatform.cli import take_data_dir
from tests.stubs.webhooks import PUBLIC_ADDRESS, network

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "client/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language=r"\w*"):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [block for name, block in found if re.fullmatch(language, name)]


def requests_in(page):
    for block in blocks(page):
        for request in re.finditer(r"^(POST|PUT|PATCH) +(?:/api/v1)?/(\S+)\s+(?=\{)", block, re.MULTILINE):
            yield request[1], request[2], json.JSONDecoder().raw_decode(block, request.end())[0]


def commands_in(page, program):
    """A quoted argument or a backslash may carry one over several lines."""
    return re.findall(rf"^{program} (?:'[^']*'|\\\n|[^\n'])*", "".join(blocks(page, "sh|")), re.MULTILINE)


def pages_with(find):
    pages = [page for page in PAGES if list(find(page))]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def api_calls(page):
    return [command for command in commands_in(page, "curl") if "/api/v1/" in command]


@pages_with(requests_in)
def test_requests_succeed(page, api, monkeypatch):
    monkeypatch.setitem(network.names, "example.com", [PUBLIC_ADDRESS])
    for method, path, body in requests_in(page):
        api.call(method, path, body)


@pages_with(lambda page: blocks(page, "python"))
def test_python_runs(page, live_product, monkeypatch):
    monkeypatch.setenv("MEMPLATFORM_URL", live_product.url)
    monkeypatch.setenv("MEMPLATFORM_API_KEY", live_product.key)
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setattr("memories.admin.dashboard.card", lambda **_: lambda build: build)
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), {"model": ScriptedModel(replies=["Noted."])})


@pages_with(api_calls)
def test_curl_lines_succeed(page, live_product, tmp_path):
    for block in blocks(page, "csv"):
        (tmp_path / "memories.csv").write_text(block)
    env = os.environ | {"URL": live_product.url, "KEY": live_product.create_tenant(f"docs-{page.stem.lower()}")}
    for command in api_calls(page):
        command = re.sub(r"(http://)?(localhost|127\.0\.0\.1):8000", "$URL", command)
        assert re.search(r'\s"?\$URL/api/v1/', command), "an example must call the reader's own server"
        ran = subprocess.run(["sh", "-c", f"{command} --fail-with-body"], env=env, cwd=tmp_path, capture_output=True)
        assert ran.returncode == 0, (command, ran.stdout)


@pages_with(lambda page: commands_in(page, "memplatform"))
def test_commands_are_understood(page, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(argparse.ArgumentParser, "exit", lambda _, status=0, message=None: pytest.fail(message))
    for line in commands_in(page, "memplatform"):
        line = line.replace("\\\n", " ").replace("RUN_ID", "0" * 32)
        name, *arguments = take_data_dir(shlex.split(line, comments=True)[1:])
        load_command_class(get_commands()[name], name).create_parser("memplatform", name).parse_args(arguments)


def test_the_example_of_a_data_set_is_one(tmp_path):
    [example] = blocks(ROOT / "docs/evaluation.md", "json")
    (file := tmp_path / "example.jsonl").write_text(json.dumps(json.loads(example)))

    assert read_data_set(file)[0].checks_something


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], path


def test_every_setting_is_documented():
    source = "".join(file.read_text() for file in (ROOT / "memplatform").rglob("*.py"))
    settings = set(re.findall(r'environment\.\w+\(\s*"(\w+)"', source))
    manual = "".join(page.read_text() for page in PAGES)

    assert len(settings) > 20
    assert {name for name in settings if name not in manual} == set()
