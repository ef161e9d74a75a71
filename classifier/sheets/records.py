"""Find the case, image or region that a row names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from annotations.sheets.stored_names import StoredNames
from annotations.sheets.text import folded
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# Finest first. `image_number` is the `id` of oralsite's own sheet of scores.
NAMING = ("region", "image_number", "file", "case", "patient")
WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0)?")
MOST_JUDGED = 300


class Record(NamedTuple):
    """A case, or one of its images, or a region of that."""

    case: int
    code: str
    patient: str
    site: str
    image: int | None = None
    file: str = ""
    region: UUID | None = None

    @property
    def key(self) -> UUID | int:
        return self.region or self.image or self.case


@dataclass
class Records:
    """A project's. `sites` goes from each name that a site has had to its present one."""

    cases: Sequence[Record]
    images: Iterable[Record] = ()
    regions: Iterable[Record] = ()
    sites: Mapping[str, str] = field(default_factory=dict)

    def known(self, role: str, cells: Iterable[str]) -> int:
        """How many of these different cells name something."""
        distinct = list(dict.fromkeys(cells))
        some = distinct[:: len(distinct) // MOST_JUDGED + 1]
        return sum(bool(self._site(cell) if role == "site" else self._named(role, cell)) for cell in some)

    def find(self, names: Mapping[str, str], by: str) -> list[Record]:
        """`names` go by role. That under `by` names the record, and the others must agree with it."""
        found = self._named(by, names[by])
        if "site" in names:
            found = [one for one in found if one.site == self._site(names["site"])]
        for role in ("patient", "case"):
            if role in names and role != by:
                cases = {one.case for one in self._named(role, names[role])}
                found = [one for one in found if one.case in cases]
        return found

    def require_site(self, name: str) -> None:
        if not self._site(name):
            raise Refusal(
                _("This project has no “%(name)s”. Choose from: %(names)s.")
                % {"name": name, "names": ", ".join(sorted(set(self.sites.values())))}
            )

    def _site(self, cell: str) -> str | None:
        return self._sites.get(folded(cell))

    def _named(self, role: str, cell: str) -> list[Record]:
        if role == "file":
            return self._files.find(cell)
        if role in ("region", "image_number"):
            by_id = self._regions if role == "region" else self._images
            return [one] if (one := by_id.get(folded(cell))) else []
        by_name = self._cases if role == "case" else self._patients
        return by_name.get(folded(cell)) or by_name.get(_as_number(cell)) or []

    @cached_property
    def _sites(self) -> dict[str, str]:
        return {folded(name): present for name, present in self.sites.items()}

    @cached_property
    def _cases(self) -> dict[str | int | None, list[Record]]:
        return _by_name((one.code, one) for one in self.cases)

    @cached_property
    def _patients(self) -> dict[str | int | None, list[Record]]:
        return _by_name((one.patient, one) for one in self.cases)

    @cached_property
    def _images(self) -> dict[str, Record]:
        return {str(one.image): one for one in self.images}

    @cached_property
    def _files(self) -> StoredNames[Record]:
        return StoredNames((one.file, one) for one in self._images.values())

    @cached_property
    def _regions(self) -> dict[str, Record]:
        return {str(one.region): one for one in self.regions}


def _as_number(name: str) -> int | None:
    """A spreadsheet makes 7 of the code 007, and pandas 7.0."""
    return int(found[1]) if len(name) < 20 and (found := WHOLE_NUMBER.fullmatch(name)) else None


def _by_name(pairs: Iterable[tuple[str, Record]]) -> dict[str | int | None, list[Record]]:
    found: dict[str | int | None, list[Record]] = defaultdict(list)
    for name, record in pairs:
        found[folded(name)].append(record)
        if (number := _as_number(name)) is not None:
            found[number].append(record)
    return found


def which_of(found: Sequence[Record], by: str, row: int, name: str) -> str:
    """What to tell of a row that could be any of these."""
    values = {"row": row, "name": name}
    if len(sites := sorted({one.site for one in found})) > 1:
        text = _(
            "Row %(row)d: “%(name)s” is known at several sites (%(among)s). Say which site the sheet is of, "
            "or add a column “site”."
        )
        return text % (values | {"among": ", ".join(sites)})
    if by == "file":
        text = _("Row %(row)d: several images are called “%(name)s”. Add their folders, or a column “case”.")
    elif by == "patient":
        text = _("Row %(row)d: the patient “%(name)s” has several cases. Add a column “case”.")
    else:
        text = _("Row %(row)d: “%(name)s” could be several cases. Add a column “patient”.")
    return text % values
