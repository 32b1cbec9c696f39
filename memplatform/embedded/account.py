"""The account that the embedded servers run as. PostgreSQL refuses root, so root lends them an unprivileged one."""

import os
import pwd
import stat
from contextlib import suppress
from pathlib import Path

from memplatform.errors import StartupError


def service_account() -> pwd.struct_passwd | None:
    """None when the current user will do."""
    if (uid := os.geteuid()) != 0:
        try:
            pwd.getpwuid(uid)
        except KeyError:
            raise StartupError(f"PostgreSQL needs user id {uid} to have an entry in /etc/passwd.") from None
        return None
    for name in ("memplatform", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise StartupError("PostgreSQL cannot run as root. Create a system user named memplatform, or run as another user.")


def hand_over(directory: Path) -> None:
    """Make a directory private to the service account, also after it was restored from a backup."""
    directory.chmod(0o700)
    account = service_account()
    if account is None or directory.stat().st_uid == account.pw_uid:
        return
    # The directory itself goes last, so that an interrupted pass is repeated.
    for path in [*directory.rglob("*"), directory]:
        os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def is_open_to_all(path: Path) -> bool:
    """Whether any user may pass through the directories of this path that exist."""
    return all(directory.stat().st_mode & stat.S_IXOTH for directory in (path, *path.parents) if directory.exists())
