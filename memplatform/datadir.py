"""What lies where in a data directory. Only `create` writes."""

import hashlib
import json
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from memplatform.errors import StartupError
from memplatform.locks import FileLock

SECRET_NAMES = ("MEMPLATFORM_SECRET_KEY", "MEMPLATFORM_FINGERPRINT_KEY")


@dataclass(frozen=True)
class DataDir:
    path: Path

    @property
    def cluster(self) -> Path:
        return self.path / "postgres"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def run(self) -> Path:
        """Locks, and a record of each running process."""
        return self.path / "run"

    @property
    def sockets(self) -> Path:
        """Outside the data directory, because a socket's path ends at about 100 bytes.

        The name cannot be guessed, and differs for a copy of the directory.
        """
        seed = self._stored().get("socket_seed", "").encode() + os.fsencode(self.path)
        return Path("/tmp") / f"memplatform-{hashlib.sha256(seed).hexdigest()[:20]}"

    @property
    def broker_socket(self) -> Path:
        return self.sockets / "valkey.sock"

    def secret(self, name: str) -> str:
        """The environment's value, else the generated one, else an empty string."""
        return os.environ.get(name) or self._stored().get(name, "")

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
            self.run.mkdir(mode=0o700, exist_ok=True)
            if not self._secrets_file.exists():
                self._generate_secrets()
        except OSError as error:
            raise StartupError(f"Cannot use {self.path} as the data directory: {error.strerror}.") from error

    @property
    def _secrets_file(self) -> Path:
        return self.path / "secrets.json"

    def _stored(self) -> dict[str, str]:
        try:
            return json.loads(self._secrets_file.read_text())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError) as error:
            raise StartupError(f"Cannot read {self._secrets_file}: {error}") from error

    def _generate_secrets(self) -> None:
        # Under a lock and by rename, so that two first starts agree and a crash leaves no half-written file.
        with FileLock(self.run / "secrets.lock"):
            if self._secrets_file.exists():
                return
            with tempfile.NamedTemporaryFile("w", dir=self.run, delete=False) as draft:
                json.dump({name: secrets.token_urlsafe(48) for name in (*SECRET_NAMES, "socket_seed")}, draft, indent=2)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(self._secrets_file)
