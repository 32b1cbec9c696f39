"""Installs conda packages: `python -m memplatform.embedded.download PREFIX SPEC...`."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

from memplatform import environment


async def download(*, prefix: Path, specs: list[str]) -> None:
    scratch = prefix.with_suffix(".download")
    for unfinished in (prefix, scratch):
        shutil.rmtree(unfinished, ignore_errors=True)
    records = await solve(
        [environment.text("MEMPLATFORM_CONDA_CHANNEL", "conda-forge")],
        specs,
        gateway=Gateway(cache_dir=scratch / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"  {len(records)} packages, {megabytes:.0f} MB", file=sys.stderr, flush=True)
    await install(records, prefix, cache_dir=scratch / "packages", show_progress=sys.stderr.isatty())
    shutil.rmtree(scratch)
    print("  installed", file=sys.stderr, flush=True)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(download(prefix=Path(sys.argv[1]), specs=sys.argv[2:]))
    except Exception as error:  # rattler's errors share no base class
        print(f"  {error}", file=sys.stderr, flush=True)
        status = 1
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(status)
