"""Answers each line of JSON on standard input with one on standard output, and times the call."""

import json
import os
import sys
import time
from importlib import import_module
from importlib.metadata import version

from benchmarks.peers.adapters import Setup


def main() -> None:
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    name, setup = sys.argv[1:]
    adapter = import_module(f"{__package__}.{name}").Adapter(Setup(**json.loads(setup)))
    print(json.dumps({"version": version(adapter.distribution)}), file=replies, flush=True)
    for line in sys.stdin:
        method, arguments = json.loads(line)
        started = time.perf_counter()
        result = getattr(adapter, method)(**arguments)
        print(json.dumps({"result": result, "ms": 1000 * (time.perf_counter() - started)}), file=replies, flush=True)


if __name__ == "__main__":
    main()
