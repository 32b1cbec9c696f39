"""Where PostgreSQL, pgvector and Valkey are installed, and their installation on first use."""

import os
import re
import sys
from pathlib import Path

from memplatform import environment
from memplatform.embedded.account import is_open_to_all, service_account
from memplatform.embedded.process import Process
from memplatform.errors import StartupError
from memplatform.locks import FileLock

# A data directory belongs to one major version.
POSTGRES_MAJOR = "18"
PACKAGES = (f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8", "valkey-server >=8")


def installed_programs() -> Path:
    """The directory of the executables, which are fetched if need be."""
    prefix = _programs_home() / f"postgresql-{POSTGRES_MAJOR}"
    # The prefix is compiled into the programs, so a moved installation is no installation.
    receipt = prefix / "installed-at"
    if not _names(receipt, prefix):
        with FileLock(prefix.with_suffix(".lock")):
            if not _names(receipt, prefix):
                _download(prefix)
                receipt.write_bytes(os.fsencode(prefix))
    return prefix / "bin"


def _names(receipt: Path, prefix: Path) -> bool:
    return receipt.exists() and receipt.read_bytes() == os.fsencode(prefix)


def _programs_home() -> Path:
    """The cache, unless the servers could not run from there: the user's directories are never loosened."""
    shared = Path("/var/cache/memplatform" if os.geteuid() == 0 else f"/var/tmp/memplatform-{os.geteuid()}")
    spare = Path(f"/var/tmp/memplatform-{os.geteuid()}")
    cache = environment.cache_dir()
    for home in (cache, shared, spare):
        if _can_run_from(home) and _claim(home, must_own=home != cache):
            return home
    raise StartupError(
        f"Cannot install PostgreSQL in {cache} or {spare}. Set MEMPLATFORM_CACHE_DIR to a writable place."
    )


def _can_run_from(home: Path) -> bool:
    # conda patches the prefix into binaries, in a field of limited length, and into scripts, unquoted.
    return bool(re.fullmatch(r"[\w./@+-]{1,150}", str(home), re.ASCII)) and (
        service_account() is None or is_open_to_all(home)
    )


def _claim(home: Path, *, must_own: bool) -> bool:
    try:
        for directory in (*reversed(home.parents), home):
            if not directory.exists():
                directory.mkdir(exist_ok=True)
                directory.chmod(0o755)
    except OSError:
        return False
    return os.access(home, os.W_OK) and not (must_own and home.lstat().st_uid != os.geteuid())


def _download(prefix: Path) -> None:
    print(
        f"Fetching PostgreSQL, pgvector and Valkey from conda-forge into {prefix} (once)", file=sys.stderr, flush=True
    )
    # In a process of its own, which a signal ends at once, and whose umask leaves the programs readable.
    command = [sys.executable, "-P", "-m", "memplatform.embedded.download", str(prefix), *PACKAGES]
    if Process(name="download", command=command, umask=0o022).run() != 0:
        raise StartupError(
            "Could not fetch PostgreSQL and Valkey. The first start needs conda-forge (or a mirror, named by "
            "MEMPLATFORM_CONDA_CHANNEL); or set DATABASE_URL and BROKER_URL to use your own servers."
        )
