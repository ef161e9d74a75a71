"""Images that consist of several files, and a folder of its own for each to be read in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

DICOM = (".dcm", ".dicom")
HAMAMATSU = (".vms", ".vmu")
HAMAMATSU_PART = r"(\(\d+(,\d+)*\)|_(macro|map\d*|x\d+\w*))?\.(jpg|opt|ngr)"


def group_files(names: Iterable[str]) -> dict[str, list[str]]:
    """Each image's name and its files, first the one to open. A DICOM slide is named after its folder."""
    groups = {name: [name] for name in names}
    folders: dict[PurePosixPath, list[str]] = defaultdict(list)
    for name in sorted(groups):
        folders[PurePosixPath(name).parent].append(name)
    for folder, files in folders.items():
        for name in files:
            if name in groups and (parts := _parts_of(name, folders)):
                groups[name] += [groups.pop(part)[0] for part in parts if len(groups.get(part, ())) == 1]
        if dicom := [name for name in files if name.lower().endswith(DICOM) and name in groups]:
            dicom += [name for name in files if PurePosixPath(name).name == "DICOMDIR" and name in groups]
            has_its_own = folder.name and len(dicom) == len(files) and str(folder) not in groups
            for name in dicom:
                del groups[name]
            groups[str(folder) if has_its_own else dicom[0]] = dicom
    return groups


def lay_out(files: Mapping[str, Path], folder: Path) -> Path:
    """Link one image's files into `folder`, and return the first. OpenSlide then finds no others nearby."""
    base = PurePosixPath(next(iter(files))).parent
    links = []
    for name, path in files.items():
        relative = PurePosixPath(name).relative_to(base)
        if ".." in relative.parts:
            raise Refusal(_("%(name)s lies outside the slide's folder.") % {"name": name})
        links.append(folder / relative)
        links[-1].parent.mkdir(parents=True, exist_ok=True)
        links[-1].symlink_to(path.resolve())
    return links[0]


def _parts_of(name: str, folders: Mapping[PurePosixPath, list[str]]) -> list[str]:
    path = PurePosixPath(name)
    if path.suffix.lower() == ".mrxs":
        beside = folders.get(path.with_suffix(""), [])
        return [part for part in beside if part.lower().endswith((".dat", ".ini"))]
    if path.suffix.lower() in HAMAMATSU:
        pattern = re.compile(re.escape(name.removesuffix(path.suffix)) + HAMAMATSU_PART, re.IGNORECASE)
        return [part for part in folders[path.parent] if pattern.fullmatch(part)]
    return []
