"""What a check finds, and how that is printed without a secret."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import unquote

SECRET_VARIABLE = re.compile(r"(MEMPLATFORM_\w*(_KEY|_TOKEN)|PGPASSWORD)")
URL_VARIABLE = re.compile(r"(DATABASE|BROKER|MEMPLATFORM_\w+)_URL")
URL_PASSWORD = re.compile(r"://[^:/]*:(.+)@|[?&](?:password|key|api[-_]?key)=([^&]+)")
SHORTEST_PIECE = 4


class Status(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: str
    remedy: str = ""

    def describe(self, check: str) -> str:
        line = f"{self.status:<8}{check:<14}{' '.join(_without_secrets(self.detail).split())}"
        return f"{line}\n{'':<22}To mend: {self.remedy}" if self.remedy else line


def _without_secrets(text: str) -> str:
    for secret in sorted(_secrets(), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def _secrets() -> set[str]:
    found = set()
    for name, value in os.environ.items():
        if SECRET_VARIABLE.fullmatch(name):
            found.add(value.strip())
        elif URL_VARIABLE.fullmatch(name):
            for match in URL_PASSWORD.finditer(value):
                password = match[1] or match[2]
                # An unescaped password is cut at these marks, and an error then quotes a piece as a host or a name.
                pieces = (piece for piece in re.split(r"[/@:?#]", password) if len(piece) >= SHORTEST_PIECE)
                found |= {password, unquote(password), *pieces}
    return found - {""}
