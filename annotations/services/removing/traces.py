"""Tell whether a file's name, or a sentence of a report, is about one patient."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import basename

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, Image, ImageFile, Patient
from annotations.sheets.file_names import same_file, stem
from annotations.sheets.text import folded

# What any sentence may hold: a row, a size, a word. Such a name counts only where it stands as a name.
NUMBER = re.compile(r"[\d.,]{1,6}")
WORD = re.compile(r"[^\W\d_]+")
# Whole names only: P1 is in "P1_left.jpg", and not in "P10.jpg".
START, END = r"(?<![^\W_])", r"(?![^\W_])"


@dataclass(frozen=True)
class Names:
    """Some patients' pseudonyms, case codes and files, folded."""

    pseudonyms: set[str]
    codes: set[str]
    files: set[str]

    @classmethod
    def of(cls, patients: QuerySet[Patient]) -> "Names":
        cases, images = (
            Case.objects.filter(patient__in=patients),
            Image.objects.filter(case__patient__in=patients),
        )
        files = [
            *images.values_list("name", flat=True),
            *ImageFile.objects.filter(image__in=images).values_list("name", flat=True),
        ]
        merged = cases.filter(extra__has_key="merged from").values_list("extra", flat=True)
        former = (str(extra["merged from"]).rpartition(" (")[0] for extra in merged)
        return cls(
            set(map(folded, [*patients.values_list("pseudonym", flat=True), *former])) - {""},
            set(map(folded, cases.values_list("code", flat=True))),
            set(map(_path, files)),
        )


class Traces:
    """In what came from one `site`, a name that another patient has there is that patient's."""

    def __init__(self, patient: Patient, site: int | None = None) -> None:
        others = patient.project.patients.exclude(pk=patient.pk)
        own, rest = Names.of(Patient.objects.filter(pk=patient.pk)), Names.of(others)
        local = Names.of(others.filter(site=site) if site not in (None, patient.site_id) else others.none())
        files = own.files - local.files
        # A code that other patients have too, such as "biopsy 1", points at nobody.
        self._names = (own.pseudonyms - local.pseudonyms) | (own.codes - rest.codes)
        self._stems: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._stems[stem(basename(file))].append(stem(file))
        self._others_stems = set(map(stem, rest.files)) - set(map(stem, files))

        plain = {name for name in self._names | set(self._stems) if _is_plain(name)}
        self._telling = (self._names | set(self._stems)) - plain
        # Another patient's longer name is matched first, and so hides the part of it that is ours.
        ours = re.compile(START + _either(self._telling) + END)
        longer = filter(ours.search, rest.pseudonyms | rest.codes | rest.files)
        self._anywhere = re.compile(START + _either({*self._telling, *longer}) + END)

        names, words = plain & self._names, set(filter(WORD.fullmatch, plain & self._names))
        introduced = _either({"case", "patient", folded(_("case")), folded(_("patient"))})
        self._as_name = re.compile(
            rf"\b{introduced} “?{_either(names)}{END}|“{_either(words)}”"
            rf"|(?<![\w.-]){_either(file for file in files if stem(basename(file)) in plain)}{END}"
        )
        # A name that was only taken from a file's says no more than that file does.
        given = names - set(self._stems)
        self._in_path = re.compile(rf"(?:^|/){_either(given)}{END}|{START}{_either(given & words)}{END}")

    def is_name(self, name: str) -> bool:
        return folded(name) in self._names or self.in_text(name)

    def is_file(self, name: str) -> bool:
        """One of their images, a file that goes with one, or a file that is named after them."""
        path = _path(name)
        if stem(path) in self._others_stems:
            return False
        namesakes = self._stems.get(stem(basename(path)), ())
        return (
            any(same_file(stem(path), ours) for ours in namesakes)
            or self._has_telling_name(path)
            or bool(self._in_path.search(path))
        )

    def in_text(self, text: str) -> bool:
        text = folded(text)
        return self._has_telling_name(text) or bool(self._as_name.search(text))

    def _has_telling_name(self, text: str) -> bool:
        return not self._telling.isdisjoint(self._anywhere.findall(text))


def _path(name: str) -> str:
    return folded(name).replace("\\", "/")


def _is_plain(name: str) -> bool:
    return not name or bool(NUMBER.fullmatch(name) or WORD.fullmatch(name))


def _either(names: Iterable[str]) -> str:
    """Longest first. Without names, it matches nothing."""
    return f"(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True))) or '(?!)'})"
