import re

import pytest
import yaml
from django.core.management import call_command
from django.test import Client
from drf_spectacular.validation import validate_schema

pytestmark = pytest.mark.usefixtures("db")


def test_the_schema_generates_without_warnings(tmp_path):
    call_command("spectacular", "--fail-on-warn", "--file", tmp_path / "schema.yaml")

    assert "/api/v1/memories/" in yaml.safe_load((tmp_path / "schema.yaml").read_text())["paths"]


def test_the_schema_is_served_without_a_key_as_the_same_valid_json_and_yaml():
    as_json = Client().get("/api/v1/schema/", headers={"Accept": "application/json"}).json()

    validate_schema(as_json)
    assert yaml.safe_load(Client().get("/api/v1/schema/").content) == as_json


def test_the_browsable_page_loads_only_what_this_server_serves():
    page = Client().get("/api/v1/docs/").content.decode()

    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert any("swagger-ui-bundle" in asset for asset in assets)
    for asset in assets:
        assert re.match("/[^/]", asset)
        assert Client().get(asset).status_code == 200
