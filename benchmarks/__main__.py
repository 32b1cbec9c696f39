"""Runs every benchmark in turn, and fails if any of them could not run.

python -m benchmarks --data DIR [--quick]

DIR holds data sets (*.jsonl). Without it, the ranker's cross-validation and the comparison with peers are left out.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def plan(data_sets: list[str], *, quick: bool) -> list[list[str]]:
    """Each step is a module of this folder and its arguments."""

    def sized(full: str, small: str) -> list[str]:
        return (small if quick else full).split()

    crowd = "--users 10000 --records 300000"
    steps = [
        [
            "speed",
            *sized(f"--messages 600 6000 60000 {crowd}", "--messages 600 --searches 50 --writes 10 --restarts 1"),
        ],
        ["indexing", *sized("", "--messages 200")],
        ["context", *sized("", "--turns 50 500 --requests 20")],
        ["admin_pages", *sized(crowd, "--messages 600 --loads 2")],
        ["extraction"],
        ["footprint", *sized("", "--messages 20 --memories 20 --searches 10")],
        ["scaling", *sized("", "--characters 2000 --random 1")],
    ]
    if data_sets:
        steps += [
            ["indexing", data_sets[0], *sized("", "--messages 200")],
            ["fit_ranker", *data_sets, *sized("--ablate", "")],
            ["peers", *data_sets, "--latency"],
            ["peers", *data_sets, *sized("", "--users 1"), "--systems", "fast", "mem0", "langgraph"],
            # A cross-encoder takes seconds for each question.
            ["peers", *data_sets, *sized("--sample 200", "--users 1 --sample 5")],
        ]
    return steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the first file by name is also used for timing")
    parser.add_argument("--quick", action="store_true", help="small sizes, which show only that everything runs")
    options = parser.parse_args()
    data_sets = sorted(str(file.resolve()) for file in options.data.glob("*.jsonl")) if options.data else []
    if options.data and not data_sets:
        parser.error(f"{options.data} holds no *.jsonl file")

    failed = []
    for module, *arguments in plan(data_sets, quick=options.quick):
        command = ["-m", f"benchmarks.{module}", *arguments]
        print(f"\n$ python {shlex.join(command)}", flush=True)
        if subprocess.run([sys.executable, *command], cwd=ROOT, check=False).returncode:
            failed.append(module)
    if not data_sets:
        print("\nWithout --data, the ranker's cross-validation and the comparison with peers were left out.")
    if failed:
        raise SystemExit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
