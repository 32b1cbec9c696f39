"""python -m drills [NAME...] [--quick]"""

import math
import signal
import sys
from argparse import ArgumentParser

from benchmarks.harness import machine_note
from drills import concurrency, crash, schema, soak
from drills.stack import GaveUp, running_stack

# The soak comes first, since the crashes would replace the processes that it watches warm up.
DRILLS = {"soak": soak.run, "concurrency": concurrency.run, "crash": crash.run, "schema": schema.run}


def main() -> int:
    parser = ArgumentParser(prog="python -m drills", description="Put a `memplatform up` of its own through drills.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(DRILLS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="the same checks on less work, with longer time-outs")
    parser.add_argument("--minutes", type=float, help="the length of the soak: 20, or 4 with --quick")
    parser.add_argument("--seed", type=int, default=0, help="of the clients' choices")
    options = parser.parse_args()
    if unknown := sorted(set(options.names) - set(DRILLS)):
        parser.error(f"there is no drill {unknown[0]!r}; choose from {', '.join(DRILLS)}")
    if options.minutes is not None and not 0 < options.minutes < math.inf:
        parser.error("--minutes takes a number above 0")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the product is stopped too
    failed = False
    with running_stack(long_timeouts=options.quick) as stack:
        for name in (name for name in DRILLS if name in options.names or not options.names):
            print(f"\n{name} ({machine_note()})", flush=True)
            stack.read_log()
            try:
                faults = DRILLS[name](stack, options)
            except GaveUp as error:
                faults = [str(error), f"The log ends:\n{stack.read_log()[-3000:]}"]
            print("\n".join(f"FAILED {name}: {fault}" for fault in faults) or f"PASSED {name}", flush=True)
            failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
