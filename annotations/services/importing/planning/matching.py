"""Which file or stored image each row means. Cameras reuse names, so a name alone never settles it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from annotations.services.importing.entry import Entry
from annotations.services.importing.planning.drafts import IMAGE, Draft, Drafts
from annotations.services.importing.planning.rows import (
    Remark,
    Row,
    Statements,
    agrees,
    came_without_sheet,
    is_assumed,
)
from annotations.sheets.file_names import FileIndex, same_file
from annotations.sheets.stored_names import StoredNames
from annotations.sheets.text import folded
from oralsite.refusal import Refusal


class Matcher:
    """`files` gives the hash of each picture that came, by name."""

    def __init__(self, drafts: Drafts, files: Mapping[str, str], sheet: Statements) -> None:
        self.files, self.sheet, self.refused = files, sheet, list[Remark]()
        images = drafts.stored[IMAGE].values()
        cells = [entry.file for entry in sheet.entries if entry.file]
        self._came = FileIndex(files)
        self._stored = StoredNames(((image.name, image) for image in images if cells), cells)
        self._copies: dict[str, list[Draft]] = defaultdict(list)
        for image in images if files else ():
            self._copies[image.sha256].append(image)
        self._claims: dict[Draft, Row] = {}
        self._new: dict[str, list[Row]] = defaultdict(list)

    def rows(self) -> list[Row]:
        """In the sheet's order, and then one for each file that no row names."""
        rows = [Row(entry) for entry in self.sheet.entries]
        # The file of a bad row is left out, not imported without its patient.
        cells = [one.file for one in self.sheet.entries] + [one.file for one in self.sheet.refused]
        unnamed = self.files.keys() - {name for cell in cells if cell for name in self._came.matches(cell)}
        rows += [Row(Entry(name, "", "")) for name in sorted(unnamed)]
        by_file, others = defaultdict[str, list[Row]](list), []
        for row in rows:
            try:
                if file := row.entry.file and self._came.find(row.entry.file):
                    by_file[file].append(row)
                elif row.entry.file:
                    others.append(row)
            except Refusal as refusal:
                self._refuse([row], refusal)
        for file, rivals in by_file.items():
            self._match_file(file, rivals)
        by_namesakes: dict[tuple[Draft, ...], list[Row]] = defaultdict(list)
        for row in others:
            by_namesakes[self._or_unfiled(row, self._namesakes(row.entry))].append(row)
        for namesakes, rivals in by_namesakes.items():
            self._match_stored(namesakes, rivals)
        left_out = {(remark.row, remark.file) for remark in self.refused}
        return [row for row in rows if (row.number, row.entry.file) not in left_out]

    def _match_file(self, file: str, rivals: list[Row]) -> None:
        """A sheet that grows each month names old pictures and the new one alike."""
        if len(rivals) > 1:
            found = dict.fromkeys(image for row in rivals for image in self._namesakes(row.entry))
            earlier = [image for image in found if image.sha256 != self.files[file]]
            rivals = self._share_out(earlier, rivals, spare=1)
        if len(rivals) > 1 and len({_gist(row.entry) for row in rivals}) > 1:
            message = _("Rows %(first)d and %(second)d name this one file, and say different things of it.")
            self._refuse(rivals, message % {"first": rivals[0].number, "second": rivals[1].number})
            return
        row, *repeats = rivals
        self._refuse(repeats, _("Row %(row)d already names this file.") % {"row": row.number or 0})
        row.file = file
        try:
            if image := self._copy_meant(row):
                self._claim(image, row)
            else:
                self._new[self.files[file]].append(row)
        except Refusal as refusal:
            self._refuse([row], refusal)

    def _copy_meant(self, row: Row) -> Draft | None:
        """None where the row files the same picture under another patient or diagnosis.

        Either record may be the wrong one, so both are kept, and a curator is shown the pair.
        """
        entry, file, copies = row.entry, row.file, self._copies[self.files[row.file]]
        free = [
            one
            for one in copies
            if one not in self._claims and (one.name == file or self.files.get(one.name) != one.sha256)
        ]
        for image in sorted(free, key=lambda one: (one.name != file, not _fits(entry, one))):
            if (
                same_file(image.name, file)
                or _fits(_with_patient(entry, image), image)
                or came_without_sheet(image)
            ):
                return image
        twins = [image.name for image in copies if _fits(entry, image)]
        twins += [other.file for other in self._new[self.files[file]] if _alike(entry, other.entry)]
        if twins:
            raise Refusal(_("It is identical to %(file)s, which is kept.") % {"file": twins[0]})
        return None

    def _match_stored(self, namesakes: Sequence[Draft], rivals: list[Row]) -> None:
        if len(namesakes) > len(rivals):
            message = _("Several of the project's images have this name. Give its folder, patient or case.")
            self._refuse(rivals, message)
            return
        if len(namesakes) == len(rivals) == 1 and not self.files:
            self._claim(namesakes[0], rivals[0])
            return
        rest = self._share_out(namesakes, rivals)
        # Beside new images, a missing file may only be a namesake of one in the project: it moves nothing.
        if self.files:
            self._refuse(rest, _("The sheet names this file, but it is not among the files."))
        elif any(image not in self._claims for image in namesakes):
            self._refuse(
                rest, _("Several rows could mean this image. Give each its folder, patient or case.")
            )
        else:
            for row in rest:
                if image := next((one for one in namesakes if _same(row, self._claims[one])), None):
                    self._claim(image, row)

    def _share_out(self, images: Sequence[Draft], rivals: list[Row], spare: int = 0) -> list[Row]:
        """Give each image to the row that describes it, and return the other rows: `spare` at least."""
        rest = list(rivals)
        for by_diagnosis in (True, False):
            for image in images:
                if image in self._claims or len(rest) <= spare:
                    continue
                fitting = [row for row in rest if agrees(row.entry, image.stored_path)]
                if by_diagnosis:
                    fitting = [
                        row for row in fitting if row.entry.diagnosis == image.parent.value("reference")
                    ]
                if fitting and len({_gist(row.entry) for row in fitting}) == 1:
                    rest.remove(fitting[0])
                    self._claim(image, fitting[0])
        return rest

    def _namesakes(self, entry: Entry) -> tuple[Draft, ...]:
        tests = [lambda image, depth=depth: agrees(entry, image.stored_path[:depth]) for depth in range(1, 4)]
        found = self._stored.find(entry.file, tests)
        # Of p3 and P3, the one that is spelt as in the row.
        return tuple([one for one in found if one.stored_path[1] == entry.patient] or found)

    def _or_unfiled(self, row: Row, found: tuple[Draft, ...]) -> tuple[Draft, ...]:
        """A row that contradicts a filed image may mean a namesake that came without a sheet."""
        entry = row.entry
        if len(found) != 1 or self.files or came_without_sheet(found[0]):
            return found
        case = found[0].parent
        if agrees(entry, case.stored_path) and entry.diagnosis in (
            "",
            case.value("reference") or entry.diagnosis,
        ):
            return found
        unfiled = [image for image in self._stored.find(entry.file) if came_without_sheet(image)]
        if len(unfiled) != 1:
            return found
        row.passed_over = found[0]
        return (unfiled[0],)

    def _claim(self, image: Draft, row: Row) -> None:
        if (first := self._claims.setdefault(image, row)) is row:
            row.image = image
        else:
            self._refuse([row], _("Row %(row)d already names this file.") % {"row": first.number or 0})

    def _refuse(self, rows: Sequence[Row], reason: object) -> None:
        self.refused += [row.refusal(reason) for row in rows]


def _gist(entry: Entry) -> tuple[str, ...]:
    return folded(entry.site), folded(entry.patient), folded(entry.case), entry.diagnosis


def _same(row: Row, other: Row) -> bool:
    return _gist(row.entry) == _gist(other.entry) and same_file(row.entry.file, other.entry.file)


def _with_patient(entry: Entry, image: Draft) -> Entry:
    """A row that names no patient may mean the image's, if it has the case or nobody named the patient."""
    case = image.parent
    may_mean = folded(entry.case) == folded(case.name) if entry.case else is_assumed(case.parent)
    return replace(entry, patient=case.parent.name) if may_mean and not entry.patient else entry


def _fits(entry: Entry, image: Draft) -> bool:
    site, patient, code = image.parent.stored_path
    return _alike(entry, Entry("", patient, code, image.parent.value("reference"), site))


def _alike(entry: Entry, other: Entry) -> bool:
    """Whether two copies of a picture are of one patient and one diagnosis. A bare file fits any."""
    if entry.row is None:
        return True
    same_diagnosis = not other.diagnosis or entry.diagnosis in ("", other.diagnosis)
    same_site = not other.site or folded(entry.site) in ("", folded(other.site))
    return (
        same_site
        and same_diagnosis
        and bool(entry.patient)
        and folded(entry.patient) == folded(other.patient)
    )
