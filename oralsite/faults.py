"""Faults of the machine, as opposed to those of the program or of the user."""

import errno
import os
import shutil
from pathlib import Path

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext_lazy as _

DISK_FULL = _("The server's disk is full, so this was not saved. Try again once room has been made.")
NO_DATABASE = _("The database cannot be reached just now, so this was not saved. Try again in a minute.")
NO_REDIS = _("The queue server cannot be reached just now, so nobody can sign in. Try again in a minute.")
WRONG_KEY = _(
    "The server's secret key is not the one that two-step sign-in was set up with. "
    "Whoever runs it must set ORALSITE_SECRET_KEY to that one, on every host."
)
# As SQLite, PostgreSQL and libvips put it.
FULL = ("disk is full", "No space left on device")
# The embedded database shares the disk, and must still be able to record that it is full.
KEPT_FREE = 32 * 2**20


def is_disk_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or any(
        one in str(error) for one in FULL
    )
    return full or is_disk_full(error.__cause__)


def is_database_away(error: BaseException | None) -> bool:
    return isinstance(error, OperationalError | InterfaceError)


def require_room(folder: Path, size: int = 0) -> None:
    if shutil.disk_usage(folder).free - size < KEPT_FREE:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
