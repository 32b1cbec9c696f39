"""A receiver of webhooks on the loopback interface, and a network in which nothing else exists."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

PUBLIC_URL = "https://public.test/hook"
PUBLIC_ADDRESS = "100.128.0.1"  # Only ever judged: the sealed transport connects to receivers alone.


class Network:
    def __init__(self):
        self.open_ports = set()
        self.reset()

    def reset(self):
        self.names = {"public.test": [PUBLIC_ADDRESS], "receiver.test": ["127.0.0.1"]}
        self.looked_up, self.dialled = [], []

    def look_up(self, host):
        self.looked_up.append(host)
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return self.names[host]

    def sealing(self, new_transport):
        def new_sealed_transport():
            transport = new_transport()
            send = transport.handle_async_request

            async def send_to_receivers_only(request):
                self.dialled.append(request.url.host)
                if request.url.host != "127.0.0.1" or request.url.port not in self.open_ports:
                    raise httpx.ConnectError("No receiver is there.")
                return await send(request)

            transport.handle_async_request = send_to_receivers_only
            return transport

        return new_sealed_transport


network = Network()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        with suppress(OSError):
            self.server.answer(self)

    def log_message(self, *args):
        pass


def answering(status, **headers):
    def answer(request):
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name, value)
        request.end_headers()

    return answer


@contextmanager
def receiving(tls=None):
    """Its `requests` are those that it got, and its `answer` is called with each."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.answer = [], answering(204)
        server.url = f"{'https' if tls else 'http'}://receiver.test:{server.server_port}/hook?token=1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        network.open_ports.add(server.server_port)
        try:
            yield server
        finally:
            network.open_ports.remove(server.server_port)
            server.shutdown()
