import logging
import threading

import pytest
from celery import Celery
from django.conf import settings
from django.utils.module_loading import import_string

from memories.api import search
from memplatform.logs import log_thread_failures

WORDS = "zq-marker-77"


def crash(**_):
    try:
        int(WORDS)
    except ValueError as error:
        raise KeyError(WORDS) from error


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(import_string(settings.LOGGING["formatters"]["plain"]["class"])())
    caplog.set_level(logging.ERROR)
    return caplog


def test_a_crashed_request_logs_where_and_not_what(api, log, monkeypatch):
    monkeypatch.setattr(search, "search", crash)

    with pytest.raises(KeyError):
        api.search("bees")

    assert all(part in log.text for part in ("ValueError", "KeyError", "in crash"))
    assert WORDS not in log.text


def test_a_crashed_task_logs_where_and_not_what(log):
    Celery(set_as_current=False).task(crash, shared=False).apply()

    assert "KeyError" in log.text
    assert WORDS not in log.text


def test_a_crashed_thread_logs_where_and_not_what(log, monkeypatch, capsys):
    monkeypatch.setattr(threading, "excepthook", threading.__excepthook__)
    log_thread_failures()

    (thread := threading.Thread(target=crash)).start()
    thread.join()

    assert "in crash" in log.text
    assert WORDS not in log.text + capsys.readouterr().err
