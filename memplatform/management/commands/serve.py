import os
import signal
from argparse import ArgumentParser
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.management import BaseCommand
from django.core.servers.basehttp import get_internal_wsgi_application
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import Server

from memplatform.address import Address, add_address_arguments
from memplatform.embedded.process import signal_on_parent_death
from memplatform.logs import log_thread_failures
from memplatform.preflight import require_safe_to_serve


class Command(BaseCommand):
    help = "Run the web server alone: the API and the admin. It keeps no state, so any number may run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        require_safe_to_serve()
        Address(host, port).reserve().close()
        settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)
        server = Server(
            settings.WSGI_APPLICATION,
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            # One process holds one copy of the model. A thread that serves a `wait` is mostly asleep.
            blocking_threads=settings.MEMPLATFORM_WEB_THREADS,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
            log_access=False,
        )
        server.serve(target_loader=partial(_load_application, os.getpid()), wrap_loader=False)


def _load_application(server_pid: int) -> WSGIApplication:
    """Runs in Granian's worker process, which must not keep the port if the server is killed."""
    signal_on_parent_death(signal.SIGKILL, parent=server_pid)
    log_thread_failures()
    return get_internal_wsgi_application()
