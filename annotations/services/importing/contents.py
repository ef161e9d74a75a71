"""Sort the files of an import into images, sheets and outlines."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from django.utils.translation import gettext as _

from annotations.formats.companions import companion_files
from annotations.formats.registry import UNREADABLE, recognise
from annotations.imaging.masks import find_masks
from annotations.imaging.previews import refuse_preview
from annotations.imaging.sources import group_files
from annotations.models import Image
from annotations.services.importing.images import is_system_file
from annotations.services.importing.staging import Content
from annotations.sheets.reader import is_sheet
from annotations.sheets.zips import expand, is_zip
from oralsite.archiving import is_archive
from oralsite.progress import Progress
from oralsite.refusal import Refusal

MAX_NAME_LENGTH = Image._meta.get_field("name").max_length or 0
# Excel leaves such a lock file beside a workbook that is open.
LOCK_PREFIX = "~$"


@dataclass(frozen=True)
class Contents:
    """`digests` gives each picture's `Content.sha256`, and `refused` why a file will not be imported.

    A mask is in both, and not among `images`: a row that names it imports it all the same.
    """

    images: list[str]
    sheets: list[str]
    outlines: list[str]
    archives: list[str]
    digests: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


def unzipped(files: Mapping[str, Path], scratch: Path) -> dict[str, Path]:
    """Each zip becomes a folder of its name. A project archive stays whole."""
    found: dict[str, Path] = {}
    for name, path in files.items():
        members = {name: path}
        if is_zip(name) and not is_archive(path):
            inside = expand(path, name, Path(mkdtemp(dir=scratch)))
            members = {f"{name[: -len('.zip')]}/{member}": file for member, file in inside.items()}
        for member, file in members.items():
            if is_system_file(member) or Path(member).name.startswith(LOCK_PREFIX):
                continue
            if member in found:
                raise Refusal(
                    _("%(file)s came twice. Add the zip or its folder, not both.") % {"file": member}
                )
            if len(member) > MAX_NAME_LENGTH:
                raise Refusal(
                    _("The path %(file)s is longer than %(most)d characters.")
                    % {"file": member, "most": MAX_NAME_LENGTH}
                )
            found[member] = file
    return found


def sort_files(files: Mapping[str, Path], progress: Progress) -> Contents:
    contents = Contents([], [], [], [])
    groups, companions = group_files(files), companion_files(files)
    for index, (name, members) in enumerate(groups.items()):
        progress(
            index / len(groups),
            _("Looking at file %(number)d of %(total)d") % {"number": index + 1, "total": len(groups)},
        )
        path = files[members[0]]
        outline_format = recognise(path) if len(members) == 1 else None
        if name in companions:
            contents.outlines.append(name)
        elif is_sheet(name) and outline_format in (None, UNREADABLE):
            contents.sheets.append(name)
        elif is_zip(name):
            contents.archives.append(name)
        elif outline_format:
            contents.outlines.append(name)
        else:
            try:
                content = Content.of({member: files[member] for member in members})
                refuse_preview(name, path)
            except Refusal as refusal:
                contents.refused[name] = str(refusal)
                continue
            contents.digests[name] = content.sha256
    single = {name: files[name] for name in contents.digests if groups[name] == [name]}
    for name in find_masks(single):
        contents.refused[name] = _(
            "It is a mask. To import it as a picture all the same, name it in the sheet."
        )
    contents.images.extend(name for name in contents.digests if name not in contents.refused)
    return contents
