"""The files that come beside outlines and hold none: lists of classes, and Roboflow's notes."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from annotations.formats.documents import syntax_of, text_of
from annotations.formats.outlines import MALFORMED, OutlineFile, tidy
from annotations.formats.registry import read_outlines
from annotations.formats.roboflow import Preparation, read_readme
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

CLASS_LIST = re.compile(
    r"(predefined_)?(class(es|_?names)|clases|labels)\.txt|notes\.json|.+\.(ya?ml|names|labels)",
    re.IGNORECASE,
)
YAML = (".yaml", ".yml")
# How many key points a pose has, and how many numbers each.
KEY_POINTS = re.compile(r"^kpt_shape:[\s\[-]+(\d{1,4})[\s,-]+([23])\b", re.MULTILINE)
README = "readme.roboflow.txt"
UNUSED = re.compile(
    r"(train|val|valid|trainval|test|default|labelmap|readme\.\w+)\.txt|.+\.(data|cache)", re.IGNORECASE
)
USUAL_NAMES = ("classes.txt", "obj.names", "data.yaml", "data.yml", "dataset.yaml", "README.roboflow.txt")
# As from labels/train/ to the dataset's folder, and one more.
FOLDERS_UP = 3
MAX_BYTES = 10**6


def companion_files(files: Mapping[str, Path]) -> set[str]:
    """Those that only go with the outlines among `files`. YOLO has an empty file for a bare picture."""
    found = {
        name
        for name, path in files.items()
        if (_is_companion(posixpath.basename(name)) and (name.endswith(".json") or not syntax_of(path)))
        or is_empty_label(name, path)
    }
    return (
        found
        if found and any(syntax_of(path) for name, path in files.items() if name not in found)
        else set()
    )


def is_empty_label(name: str, path: Path) -> bool:
    return name.lower().endswith(".txt") and path.stat().st_size < 8 and not text_of(path).strip()


def companions_around(folder: Path) -> dict[str, Path]:
    """For files that were named on the command line, by paths that start from their folder."""
    folders = [folder.resolve(), *folder.resolve().parents][: FOLDERS_UP + 1]
    found = {"../" * up + name: one / name for up, one in enumerate(folders) for name in USUAL_NAMES}
    return {name: path for name, path in found.items() if path.is_file()}


def _is_companion(name: str) -> bool:
    return bool(CLASS_LIST.fullmatch(name) or UNUSED.fullmatch(name))


class Companions:
    """A file goes by those in its own folder, or else in the nearest above."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._folders: dict[str, dict[str, Path]] = defaultdict(dict)
        for name, path in files.items():
            folder, own = posixpath.split(name)
            if _is_companion(own) and path.stat().st_size <= MAX_BYTES:
                self._folders[folder][own] = path
        self._classes_in, self._preparation_in = cache(self._read_classes), cache(self._read_preparation)
        self._pose_length_in = cache(self._read_pose_length)

    def read(self, file: str, path: Path) -> OutlineFile:
        folders = list(_folders_above(file)) if syntax_of(path) == "lines" else []
        names = next(filter(None, map(self._classes_in, folders)), None)
        return read_outlines(path, names, next(filter(None, map(self._pose_length_in, folders)), 0))

    def preparation(self, file: str) -> Preparation | None:
        return next(filter(None, map(self._preparation_in, _folders_above(file))), None)

    def _read_preparation(self, folder: str) -> Preparation | None:
        paths = (path for name, path in self._folders[folder].items() if name.lower() == README)
        return next((read_readme(text_of(path)) for path in paths), None)

    def _read_pose_length(self, folder: str) -> int:
        paths = (path for name, path in self._folders[folder].items() if name.lower().endswith(YAML))
        shapes = filter(None, (KEY_POINTS.search(text_of(path)) for path in paths))
        return next((int(shape[1]) * int(shape[2]) for shape in shapes), 0)

    def _read_classes(self, folder: str) -> dict[str, str]:
        known: dict[str, tuple[str, str]] = {}
        for name, path in sorted(self._folders[folder].items()):
            for key, title in _classes(name, path).items() if CLASS_LIST.fullmatch(name) else ():
                first, source = known.setdefault(key, (title, name))
                if first.casefold() != title.casefold():
                    raise Refusal(
                        _("%(one)s and %(other)s give class %(number)s different names. Remove one of them.")
                        % {"one": source, "other": name, "number": key}
                    )
        return {key: title for key, (title, _source) in known.items()}


def _folders_above(file: str) -> Iterator[str]:
    parts = file.split("/")[:-1]
    yield from ("/".join(parts[:length]) for length in range(len(parts), -1, -1))
    yield from ("/".join([".."] * up) for up in range(1, FOLDERS_UP + 1))


def _classes(name: str, path: Path) -> dict[str, str]:
    if name.lower().endswith(".txt") and syntax_of(path):
        return {}  # the labels of a picture that happens to have such a name
    try:
        names = _listed(name.lower(), text_of(path))
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(int(key)): tidy(title) for key, title in pairs}
    except (yaml.YAMLError, *MALFORMED) as error:
        raise Refusal(
            _("The list of classes in %(file)s is damaged (%(error)s). Correct or remove it.")
            % {"file": name, "error": tidy(str(error), 200)}
        ) from error


def _listed(name: str, text: str) -> Any:
    if name.endswith(".json"):
        return {one["id"]: one["name"] for one in json.loads(text).get("categories", [])}
    if name.endswith(YAML):
        # This loader keeps “no” and “01” as text.
        described = (
            yaml.load(text.replace("\xa0", " ").expandtabs(2), yaml.BaseLoader) if "names" in text else None
        )
        names = described.get("names") if isinstance(described, dict) else None
        return names if isinstance(names, dict | list) else []
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    numbered = [re.fullmatch(rf"{number}[\s:=,;]+(.+)", line) for number, line in enumerate(lines)]
    return [line[1] for line in numbered if line] if all(numbered) else lines
