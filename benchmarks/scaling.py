"""Fails if a parser or a language rule takes more than linear time on an awkward unit, repeated inside a sentence.

python -m benchmarks.scaling [READER ...] [--characters 128000] [--random 8] [--seed 0]
"""

import argparse
import gc
import math
import os
import time
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import django

UNITS = [
    *" \n1\"'([{<a好.,-",
    *["1 ", "1.", "1-", "a ", "A ", "a.", "a@", "a=", "a_", "a:", "aB1", "a\n", "好，", "一", "e\u0301"],
    *["<memory>", "<think>", '{"a":', "```", "http://", "password ", "password is ", "密码是", "-----BEGIN "],
    *["I like tea and ", "我喜欢茶，", "Hi. ", "I live in Oslo. ", "我住在杭州。", "May 3 ", "明天", "a,b\n"],
    *["三点", "呢", "?", "and ", "not ", "very "],
]
# What a run stands in. The last word keeps it from being trimmed away, and makes a pattern fail late.
BARE = "{}x!"
FRAMES = [
    "And {}x?",
    "那{}x呢？",
    "I live in {}x.",
    "My flight is on May 3 at {}x.",
    "我明天{}x开会。",
    "password is {}x!",
]
SIZE_RATIO = 8
STEEPEST = 1.4  # the exponent of the growth: 1 is linear, 2 is quadratic
FIRST_SIZE = 2000
ENOUGH_SECONDS = 0.012
SHORTEST_SECONDS = 0.0005  # below this, the clock and the caches decide
ATTEMPTS = 3


def random_units(count: int, *, seed: int) -> list[str]:
    random = Random(seed)
    return ["".join(random.choices(UNITS, k=random.randint(2, 4))) for _ in range(count)]


class Run(NamedTuple):
    unit: str
    frame: str = BARE

    def __str__(self) -> str:
        return f"{self.unit!r} in {self.frame!r}"


def seconds(read: Callable[[str], object], run: Run, characters: int) -> float:
    text = run.frame.format(run.unit * (characters // len(run.unit)))
    started = time.thread_time()
    read(text)
    return time.thread_time() - started


def growth(read: Callable[[str], object], run: Run, longest: int) -> tuple[float, float, int]:
    """The exponent between two sizes, and the seconds and characters of the larger. Quick readers get longer texts."""
    size = min(FIRST_SIZE, longest)
    small, large = seconds(read, run, size // SIZE_RATIO), seconds(read, run, size)
    while large < ENOUGH_SECONDS and size * SIZE_RATIO <= longest:
        size *= SIZE_RATIO
        small, large = large, seconds(read, run, size)
    if exponent(small, large) > STEEPEST and large < 10 * ENOUGH_SECONDS:
        # Work that only begins at some length looks steep once. True growth is steep at the next size too.
        size *= SIZE_RATIO
        small, large = large, seconds(read, run, size)
    # Noise only adds time, so a steep result is measured again, on a text that no cache has seen.
    for attempt in range(1, ATTEMPTS):
        if exponent(small, large) > STEEPEST:
            large = min(large, seconds(read, run, size + attempt * len(run.unit)))
    return exponent(small, large), large, size


def exponent(small: float, large: float) -> float:
    return math.log(max(large, SHORTEST_SECONDS) / max(small, SHORTEST_SECONDS), SIZE_RATIO)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memplatform.settings")
    django.setup()
    from benchmarks.readers import READERS

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--characters", type=int, default=128_000, help="the longest text")
    parser.add_argument("--random", type=int, default=8, help="how many random units to add")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.readers) - set(READERS):
        parser.error(f"no such reader: {', '.join(sorted(unknown))}")

    gc.freeze()  # so that a collection does not charge one reader for all the loaded modules
    units = [*UNITS, *random_units(options.random, seed=options.seed)]
    runs = [Run(unit, frame) for frame in (BARE, *FRAMES) for unit in units]
    failed = []
    print(f"{len(units)} units in {1 + len(FRAMES)} frames, up to {options.characters:,} characters")
    for name in options.readers or READERS:
        READERS[name]("I live in Oslo. 我住在杭州。")  # loads its word lists
        found = {run: growth(READERS[name], run, options.characters) for run in runs}
        cost, slowest = max((spent / size, run) for run, (_, spent, size) in found.items())
        print(f"{name:18} at most {cost * 1e6:6.1f} µs a character, on {slowest}", flush=True)
        for run, (power, spent, size) in found.items():
            if power > STEEPEST:
                failed.append(name)
                print(f"    grows as n^{power:.1f} on {run}: {spent * 1000:.0f} ms at {size:,}", flush=True)
    if failed:
        raise SystemExit(f"More than linear: {', '.join(dict.fromkeys(failed))}")


if __name__ == "__main__":
    main()
