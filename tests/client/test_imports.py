"""The client is a distribution of its own, and installs with httpx alone."""

import ast
import sys
from pathlib import Path

import memplatform_client

ROOT = Path(memplatform_client.__file__).parent
EXTRAS = {
    "langchain": {"langchain", "langchain_core", "langgraph", "pydantic", "typing_extensions"},
    "langgraph": {"langchain_core", "langgraph", "typing_extensions"},
}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_part_imports_only_what_it_is_installed_with():
    files = list(ROOT.rglob("*.py"))
    assert len(files) > 10
    for file in files:
        part = file.relative_to(ROOT).parts[0]
        allowed = {*sys.stdlib_module_names, "httpx", "memplatform_client", *EXTRAS.get(part, ())}
        other_extras = tuple(f"memplatform_client.{extra}" for extra in EXTRAS if extra != part)
        for name in imported_by(file):
            assert name.partition(".")[0] in allowed, (file, name)
            assert not name.startswith(other_extras), (file, name)
