"""Unpack a user's zip. Members get names of our own on disk, so no path in it is ever followed."""

import lzma
import shutil
import struct
import unicodedata
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_MEMBERS = 100_000
MAX_EXPANDED_BYTES = 200 * 10**9
MAX_RATIO = 200
# Outlines and blank bitmaps shrink more than pictures do, so small zips are not held to the ratio.
SMALL_BYTES = 200 * 10**6
ENCRYPTED, UTF_8_NAME = 0x1, 0x800
UNICODE_PATH = 0x7075
# MS-DOS, and Windows under its several numbers.
MADE_ON_WINDOWS = (0, 10, 11, 14)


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
    except UnicodeDecodeError as error:
        raise Refusal(
            _("The file names in %(name)s are in an unknown encoding. Unpack it, and add its folder.")
            % {"name": name}
        ) from error
    except (BadZipFile, EOFError, struct.error, lzma.LZMAError, zlib.error) as error:
        raise Refusal(
            _("%(name)s is damaged, or is not a zip. Make it again, or add its folder.") % {"name": name}
        ) from error


def scratch_name(number: int, name: str) -> str:
    """A safe name that keeps the ending, by which some readers go."""
    suffix = PurePosixPath(name).suffix
    return f"{number}{suffix if suffix[1:].isalnum() and len(suffix) < 12 else ''}"


def _name_of(member: ZipInfo) -> str:
    """In the encoding that the zip states, or else in UTF-8, which many tools write without saying so."""
    if member.flag_bits & UTF_8_NAME:
        return member.orig_filename
    written, at = member.orig_filename.encode("cp437"), 0
    while at + 4 <= len(member.extra):
        kind, length = struct.unpack_from("<HH", member.extra, at)
        # Info-ZIP's field has the checksum of the name that it stands for.
        if kind == UNICODE_PATH and struct.unpack_from("<BI", member.extra, at + 4) == (
            1,
            zlib.crc32(written),
        ):
            return (member.extra[at + 9 : at + 4 + length] or written).decode()
        at += 4 + length
    with suppress(UnicodeDecodeError):
        return written.decode()
    # Windows writes Portuguese and Spanish in code page 850, which has every accented letter of 437 too.
    return written.decode("cp850" if member.create_system in MADE_ON_WINDOWS else "utf-8")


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
        # macOS writes an accent apart from its letter.
        written = unicodedata.normalize("NFC", _name_of(member)).replace("\\", "/").partition("\0")[0]
        inside = PurePosixPath(written)
        if written.endswith("/") or "__MACOSX" in inside.parts:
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
