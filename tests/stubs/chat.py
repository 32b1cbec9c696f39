"""An OpenAI-compatible chat endpoint on loopback that answers from a script.

with ChatServer() as server, override_settings(**server.settings):
    server.script(Answer(status=503), "plain text", {"facts": []})
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class Answer:
    content: object = ""  # Anything but a string is sent as JSON text.
    status: int = 200
    finish_reason: str = "stop"
    headers: dict = field(default_factory=dict)
    error_code: str = "error"
    body: bytes | None = None  # Replaces the whole reply.


class ChatServer:
    def __init__(self, *replies):
        # A name of its own, so that a server on a reused port does not inherit the client's pause.
        self.model = f"stub-{uuid4().hex[:8]}"
        self.refused_formats = set()  # Types of `response_format` that get a 400.
        self.stalls = False  # Send blank lines and never an answer.
        self.requests = []
        self.asked = threading.Event()
        self.released = threading.Event()
        self.released.set()
        self.stopped = threading.Event()
        self.script(*replies or [{"facts": []}])
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.stub = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    @property
    def settings(self):
        return {"MEMPLATFORM_LLM_URL": self.url, "MEMPLATFORM_LLM_MODEL": self.model}

    def script(self, *replies):
        """Each is an Answer, its content, or a function from the request to either. The last one repeats."""
        self._replies = list(replies)

    def hold(self):
        """Keep requests waiting until `release`. `asked` is set when one arrives."""
        self.asked.clear()
        self.released.clear()

    def release(self):
        self.released.set()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            if request.get("response_format", {}).get("type") in self.refused_formats:
                return Answer(status=400)
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Answer) else Answer(reply)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.release()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stub = self.server.stub
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = stub.answer({**body, "path": self.path, "authorization": self.headers["Authorization"]})
        stub.asked.set()
        stub.released.wait()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            while stub.stalls and not stub.stopped.wait(0.02):
                self.wfile.write(b"\n")
            self.wfile.write(answer.body or json.dumps(_reply(answer, body)).encode())

    def log_message(self, *_):
        pass


def _reply(answer, request):
    if answer.status != 200:
        # Real providers quote the input in their errors too.
        return {"error": {"code": answer.error_code, "message": f"Bad input: {request['messages']}"}}
    content = answer.content if isinstance(answer.content, str) else json.dumps(answer.content, ensure_ascii=False)
    return {
        "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": answer.finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20},
    }


def fact(quote, key, value, content, action="affirm", **members):
    return {"quote": quote, "action": action, "entity": "", "key": key, "value": value, "content": content, **members}


def facts(*found):
    """A reply to the extraction prompt."""
    return {"facts": list(found)}
