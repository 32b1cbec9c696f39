"""An OpenAI-compatible embedding endpoint on loopback, whose faults a test can switch on.

with EmbeddingServer(dimensions=768) as server, override_settings(**server.settings):
    server.status = 503
"""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


class EmbeddingServer:
    def __init__(self, *, model="stub-model", dimensions=16, max_batch=None):
        self.model = model
        self.dimensions = dimensions
        self.max_batch = max_batch
        self.status = 200
        self.stalls = False  # Send blank lines and never an answer.
        self.rewrite = lambda items: items  # Change the answer's `data`.
        self.requests = []
        self.stopped = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.stub = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    @property
    def settings(self):
        return {"MEMPLATFORM_EMBEDDING_URL": self.url, "MEMPLATFORM_EMBEDDING_MODEL": self.model}

    def vector(self, text):
        """Texts that share words, or Chinese characters, come out alike."""
        words = re.findall(r"[a-z0-9]+|\w", text.lower()) or [text]
        seeds = (zlib.crc32(f"{self.model} {word}".encode()) for word in words)
        total = sum(np.random.default_rng(seed).normal(size=self.dimensions) for seed in seeds)
        return total / np.linalg.norm(total)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stub = self.server.stub
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stub.requests.append({**body, "path": self.path, "authorization": self.headers["Authorization"]})
        texts = body["input"]
        refused = not all(texts) or len(texts) > (stub.max_batch or len(texts))
        status = 400 if refused else stub.status
        self.send_response(status)
        self.end_headers()
        with suppress(ConnectionError):
            while stub.stalls and not stub.stopped.wait(0.02):
                self.wfile.write(b"\n")
            items = [{"index": index, "embedding": stub.vector(text).tolist()} for index, text in enumerate(texts)]
            # Real providers quote the input in their errors too.
            answer = {"data": stub.rewrite(items)} if status == 200 else {"error": {"message": f"Bad input: {texts}"}}
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass
