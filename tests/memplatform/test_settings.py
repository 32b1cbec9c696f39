"""A variable that cannot work is refused at the start, by name."""

import runpy
import ssl
import sys

import pytest
from celery import Celery

from memplatform.errors import StartupError

PASSWORD = "opensesame"


@pytest.fixture
def settings_with(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delitem(sys.modules, "memplatform.settings")
        return runpy.run_module("memplatform.settings")

    return load


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BROKER_URL", f"amqp://guest:{PASSWORD}@rabbit/"),
        ("BROKER_URL", f"valkey://:{PASSWORD}@valkey/0"),
        ("BROKER_URL", "valkey:6379"),
        ("BROKER_URL", f"redis://:{PASSWORD}/now@valkey/0"),
        ("BROKER_URL", f"redis://:1#{PASSWORD}@valkey/0"),
        ("DATABASE_URL", f"mysql://root:{PASSWORD}@db/memplatform"),
        ("DATABASE_URL", "sqlite:///memories.db"),
        ("MEMPLATFORM_ALLOWED_HOSTS", "https://memory.example.com"),
        ("MEMPLATFORM_ALLOWED_HOSTS", "a.example.com, memory.example.com:8000"),
        ("MEMPLATFORM_ALLOWED_HOSTS", "*.example.com"),
        ("MEMPLATFORM_LOG_LEVEL", "verbose"),
        ("MEMPLATFORM_LOG_FORMAT", "xml"),
    ],
)
def test_a_value_that_cannot_work_is_named_without_its_password(settings_with, name, value):
    with pytest.raises(StartupError, match=f"^{name} ") as refusal:
        settings_with(**{name: value})
    assert PASSWORD not in str(refusal.value)


def test_usual_values_are_taken(settings_with):
    loaded = settings_with(
        DATABASE_URL="postgresql://role:a%2Fb@%2Frun%2Fpostgresql:6432/name?sslmode=require",
        BROKER_URL="redis://:a%23b@[::1]:6380/2",
        MEMPLATFORM_ALLOWED_HOSTS=".example.com,10.0.0.7 [fd00::7] *",
        MEMPLATFORM_LOG_FORMAT="JSON",
    )
    database = loaded["DATABASES"]["default"]
    assert (database["HOST"], database["PASSWORD"]) == ("/run/postgresql", "a/b")
    assert loaded["ALLOWED_HOSTS"][-4:] == [".example.com", "10.0.0.7", "[fd00::7]", "*"]
    assert loaded["LOGGING"]["handlers"]["stderr"]["formatter"] == "json"


@pytest.mark.parametrize(("query", "wanted"), [("", ssl.CERT_REQUIRED), ("?ssl_cert_reqs=none", ssl.CERT_NONE)])
def test_celery_checks_the_brokers_certificate_unless_told_not_to(settings_with, query, wanted):
    app = Celery(set_as_current=False)
    app.config_from_object(settings_with(BROKER_URL=f"rediss://valkey/0{query}"), namespace="CELERY")
    assert app.connection_for_write().ssl["ssl_cert_reqs"] == wanted


@pytest.mark.parametrize(("asked", "of_libraries"), [("debug", "WARNING"), ("error", "ERROR")])
def test_no_level_lets_other_libraries_quote_requests(settings_with, asked, of_libraries):
    config = settings_with(MEMPLATFORM_LOG_LEVEL=asked)["LOGGING"]
    assert (config["root"]["level"], config["loggers"]["celery"]["level"]) == (of_libraries, asked.upper())
