import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def test_the_product_survives_crashes_and_concurrent_clients():
    command = [sys.executable, "-m", "drills", "crash", "concurrency", "--quick"]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "PASSED crash" in ran.stdout
    assert "PASSED concurrency" in ran.stdout
