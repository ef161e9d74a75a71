"""Unpack a user's zip. Members get names of our own on disk, so no path in it is ever followed."""

import lzma
import shutil
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_MEMBERS = 100_000
MAX_EXPANDED_BYTES = 200 * 10**9
MAX_RATIO = 200
# Outlines and blank bitmaps shrink more than pictures do, so small zips are not held to the ratio.
SMALL_BYTES = 200 * 10**6
ENCRYPTED = 0x1


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def expand(path: Path, name: str, folder: Path) -> dict[str, Path]:
    """The members by their path in the zip, written into `folder`."""
    try:
        with ZipFile(path) as archive:
            members = _checked_members(archive, name, path.stat().st_size, shutil.disk_usage(folder).free)
            files = {}
            for number, (member_name, member) in enumerate(members.items()):
                files[member_name] = folder / scratch_name(number, member_name)
                # zipfile stops at the declared size, which has been checked.
                with archive.open(member) as source, files[member_name].open("wb") as target:
                    shutil.copyfileobj(source, target)
            return files
    except NotImplementedError as error:
        raise Refusal(
            _("%(name)s uses a compression that cannot be read. Unpack it, and add its folder.")
            % {"name": name}
        ) from error
    except (BadZipFile, EOFError, UnicodeDecodeError, lzma.LZMAError, zlib.error) as error:
        raise Refusal(
            _("%(name)s is damaged, or is not a zip. Make it again, or add its folder.") % {"name": name}
        ) from error


def scratch_name(number: int, name: str) -> str:
    """A safe name that keeps the ending, by which some readers go."""
    suffix = PurePosixPath(name).suffix
    return f"{number}{suffix if suffix[1:].isalnum() and len(suffix) < 12 else ''}"


def _checked_members(archive: ZipFile, name: str, packed: int, free: int) -> dict[str, ZipInfo]:
    if len(archive.infolist()) > MAX_MEMBERS:
        raise Refusal(
            _("%(name)s holds more than %(limit)s files. Split it.")
            % {"name": name, "limit": f"{MAX_MEMBERS:,}"}
        )
    expanded = sum(member.file_size for member in archive.infolist())
    if expanded > min(MAX_EXPANDED_BYTES, max(SMALL_BYTES, packed * MAX_RATIO)):
        raise Refusal(
            _(
                "%(name)s expands to more than %(ratio)d times its size, or %(gigabytes)d GB. Unpack "
                "it, and add its folder."
            )
            % {"name": name, "ratio": MAX_RATIO, "gigabytes": MAX_EXPANDED_BYTES // 10**9}
        )
    if expanded > free:
        raise Refusal(_("The server has too little free disk space to unpack %(name)s.") % {"name": name})
    members = {}
    for member in archive.infolist():
        inside = PurePosixPath(member.filename.replace("\\", "/"))
        if member.filename.endswith(("/", "\\")) or "__MACOSX" in inside.parts:
            continue
        if inside.is_absolute() or ".." in inside.parts:
            raise Refusal(
                _("%(name)s holds a path that leads out of it (%(inside)s). Make the zip again.")
                % {"name": name, "inside": inside}
            )
        if member.flag_bits & ENCRYPTED:
            raise Refusal(
                _("%(name)s is protected by a password. Unpack it, and add its folder.") % {"name": name}
            )
        if is_zip(inside.name):
            raise Refusal(
                _("%(name)s holds another zip (%(inside)s). Unpack it, and add its folder.")
                % {"name": name, "inside": inside}
            )
        if str(inside) in members:
            raise Refusal(
                _("%(name)s holds two files named %(inside)s. Make the zip again.")
                % {"name": name, "inside": inside}
            )
        members[str(inside)] = member
    return members
