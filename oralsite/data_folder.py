"""The folder that holds an installation's database, files and secret."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from oralsite.translation import gettext as _


def open_data_folder() -> Path:
    folder = Path(os.environ.get("ORALSITE_DATA") or user_data_path("oralsite", appauthor=False))
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "locks").mkdir(exist_ok=True)
    except OSError as error:
        message = _("Cannot use %(folder)s as the data folder: %(reason)s.")
        raise SystemExit(message % {"folder": folder, "reason": error.strerror}) from error
    return folder


def stored_secret(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "locks" / "secret-key"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
