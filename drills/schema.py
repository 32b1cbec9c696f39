"""The suite's Schemathesis test at full length. It serves the API in its own process, on a database of its own."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from drills.stack import Stack

EXAMPLES, QUICK_EXAMPLES = 200, 10
TEST = "tests/fuzz/test_schema.py"


def run(stack: Stack, options: Namespace) -> list[str]:
    length = {"FUZZ_EXAMPLES": str(QUICK_EXAMPLES if options.quick else EXAMPLES), "FUZZ_SEED": str(options.seed)}
    command = [sys.executable, "-m", "pytest", "-q", "-n0", "-m", "slow", TEST]
    status = subprocess.run(command, cwd=Path(__file__).parent.parent, env=os.environ | length, check=False).returncode
    return [f"{TEST} ended with status {status}; its report is above."] if status else []
