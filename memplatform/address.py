"""The address that the web server listens on."""

import errno
import socket
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import dataclass

from memplatform.errors import StartupError


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @property
    def url(self) -> str:
        """As a client on this machine would write it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def reserve(self) -> socket.socket:
        """Hold the port until the socket is closed. Granian alone would silently share it with another Granian."""
        reservation = socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET)
        try:
            # On for the bind, to pass over the last run's closing connections; then off, to keep others out.
            reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reservation.bind((self.host, self.port))
            reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
        except OSError as error:
            reservation.close()
            if error.errno == errno.EADDRINUSE:
                raise StartupError(f"Port {self.port} is already in use. Choose another with --port.") from error
            raise StartupError(f"Cannot listen on {self.host} port {self.port}: {error.strerror}.") from error
        return reservation


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", type=_host, default="127.0.0.1", help="Address to listen on (default: 127.0.0.1).")
    parser.add_argument("--port", type=_port, default=8000, help="Port to listen on (default: 8000).")


def _host(text: str) -> str:
    try:
        return text if ":" in text else socket.gethostbyname(text)
    except (OSError, UnicodeError):
        raise ArgumentTypeError(f"{text!r} is not an address of this machine") from None


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)
