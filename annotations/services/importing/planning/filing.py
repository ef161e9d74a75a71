"""Under which site, patient and case each row belongs, with the names that it leaves open filled in."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from annotations.models import Case
from annotations.services.importing.entry import Entry
from annotations.services.importing.planning.drafts import CASE, PATIENT, Draft, Drafts, Path
from annotations.services.importing.planning.past import Past
from annotations.services.importing.planning.rows import (
    Row,
    agrees,
    came_without_sheet,
    is_assumed,
    is_named_after,
    is_placeholder,
)
from annotations.services.records.frozen import unmovable
from annotations.services.records.validation import EXTRA
from annotations.sheets.file_names import same_file, stem
from annotations.sheets.text import folded
from oralsite.refusal import Refusal

# With room for a number that keeps it apart from a namesake.
MAX_CODE_LENGTH = (Case._meta.get_field("code").max_length or 0) - len(" (99999)")
ACCESSION_DIGITS = 5


class Filer:
    """`files` gives each picture's hash, and `columns` the sheet's name for each field."""

    def __init__(
        self, drafts: Drafts, past: Past, files: Mapping[str, str], columns: Mapping[str, str]
    ) -> None:
        self.drafts, self.past, self.files, self.columns = drafts, past, files, columns
        self.patients_named: dict[str, list[Draft]] = defaultdict(list)
        self._cases_named: dict[str, list[Draft]] = defaultdict(list)
        for index, level in ((self.patients_named, PATIENT), (self._cases_named, CASE)):
            for draft in drafts.stored[level].values():
                index[folded(draft.name)].append(draft)
        self._numbers: dict[Path, int] = {}
        self._given: set[Path] = set()
        self._refiled: dict[tuple[Draft, Path], Path] = {}
        self._stated: dict[tuple[Path, str], tuple[str | float, int | None]] = {}

    def file(self, row: Row) -> None:
        entry = row.entry
        if not (entry.file or entry.patient or entry.case):
            raise Refusal(_("The row names no file, patient or case."))
        if row.image:
            row.path = self._of_stored(entry, row.image)
            self._require_movable(row, row.image)
        elif entry.file and not entry.case:
            row.path, row.made_up = self._named_after_file(row), True
        else:
            row.path = self._as_stated(row)
        self._require_agreement(row)

    def _of_stored(self, entry: Entry, image: Draft) -> Path:
        site, patient, code = here = image.parent.stored_path
        if agrees(entry, here) and entry.patient in ("", patient) and entry.case in ("", code):
            return here
        # A patient whom nobody has named goes by the case. Any other stays: codes repeat among patients.
        is_refiled = entry.case and folded(entry.case) != folded(code)
        if is_refiled and not entry.patient and is_assumed(image.parent.parent):
            if case := self._one_case(entry):
                return case.stored_path
            patient = entry.case
        patient = entry.patient or patient
        is_unfiled = not entry.site and site == self.drafts.default_site and came_without_sheet(image)
        if is_unfiled and (case := self._made_ahead(entry, entry.case or code)):
            return case.stored_path
        known = {one.parent.name for one in self.patients_named[folded(patient)]}
        site = entry.site or (known.pop() if len(known) == 1 else site)
        path = self.drafts.spelled((site, patient, entry.case or code))
        if entry.case or path == here or not is_named_after(code, image):
            return path
        # The images of one case stay together.
        if (key := (image.parent, path)) not in self._refiled:
            self._refiled[key] = self._apart(path, patient)
        return self._refiled[key]

    def _require_movable(self, row: Row, image: Draft) -> None:
        if not row.moves:
            return
        case = image.parent
        # Under another name it is no correction, but one picture filed under two cases.
        if (
            row.file
            and not same_file(image.name, row.file)
            and not (is_placeholder(case) and not case.value("reference"))
        ):
            message = _(
                "The project already holds this picture as %(file)s, in case %(case)s of patient %(patient)s."
            )
            raise Refusal(message % {"file": image.name, "case": case.name, "patient": case.parent.name})
        if self.drafts.is_frozen(image):
            raise unmovable(case.name, case.parent.name)

    def _named_after_file(self, row: Row) -> Path:
        """A picture that is known only by its file's name never joins the case of a namesake."""
        entry, name = row.entry, row.file or row.entry.file
        former = self.past.removed_from.get(self.files.get(row.file, ""))
        if former and agrees(entry, former.stored_path):
            return former.stored_path
        code = stem(name)[-MAX_CODE_LENGTH:]
        for spelling in dict.fromkeys((code, stem(entry.file), stem(PurePosixPath(name).name))):
            if (case := self._awaiting(entry, spelling)) and case.stored_path not in self._given:
                self._given.add(case.stored_path)
                return case.stored_path
        self._require_patient(entry)
        return self._apart(self.drafts.spelled((self._site(row), entry.patient or code, code)), entry.patient)

    def _apart(self, first: Path, patient: str) -> Path:
        """Numbered, if a namesake has that case. Without a `patient`, the pseudonym is numbered too."""
        path = first
        while path in self._given or ((case := self.drafts.find(path)) and self.past.had_picture(case)):
            number = self._numbers[first] = self._numbers.get(first, 1) + 1
            numbered = f"{first[2][:MAX_CODE_LENGTH]} ({number})"
            path = self.drafts.spelled((first[0], patient or numbered, numbered))
        self._given.add(path)
        return path

    def _as_stated(self, row: Row) -> Path:
        entry = row.entry
        if entry.case and not (entry.site and entry.patient):
            # A new picture joins a case at an unnamed site only if a sheet made that case for it.
            case = self._made_ahead(entry, entry.case) if row.file else None
            sought = replace(entry, site=self._site(row)) if row.file else entry
            if case := case or self._one_case(sought):
                return case.stored_path
        self._require_patient(entry)
        names = self._site(row), entry.patient or entry.case, entry.case
        return self.drafts.spelled(tuple(filter(None, names)))

    def _site(self, row: Row) -> str:
        entry = row.entry
        if entry.site or row.file:
            return entry.site or self.drafts.default_site
        sites = {one.parent.name for one in self.patients_named[folded(entry.patient)]}
        if len(sites) > 1:
            raise Refusal(_("Several sites have a patient of this name. Give the site."))
        return sites.pop() if sites else self.drafts.default_site

    def _require_patient(self, entry: Entry) -> None:
        if "patient" in self.columns and entry.row and not entry.patient:
            raise Refusal(_("The row names no patient."))

    def _cases(self, entry: Entry, code: str) -> list[Draft]:
        """A code such as “1” may be in use by every patient, so the search starts from a named one."""
        if entry.patient:
            patients = self.patients_named[folded(entry.patient)]
            patients = [one for one in patients if one.name == entry.patient] or patients
            found = [case for one in patients for case in one.children if folded(case.name) == folded(code)]
        else:
            found = self._cases_named[folded(code)]
        found = [case for case in found if agrees(entry, case.stored_path[:1])]
        return [case for case in found if case.name == code] or found

    def _one_case(self, entry: Entry) -> Draft | None:
        found = self._cases(entry, entry.case)
        if len(found) > 1:
            raise Refusal(_("Several patients have a case of this name. Give the patient and the site."))
        return found[0] if found else None

    def _awaiting(self, entry: Entry, code: str) -> Draft | None:
        """The case that an earlier sheet made for a file which had not arrived."""
        found = [case for case in self._cases(entry, code) if not self.past.had_picture(case)]
        return found[0] if len(found) == 1 else None

    def _made_ahead(self, entry: Entry, code: str) -> Draft | None:
        """Such a case, also once its pictures have begun to arrive."""
        cases = self._cases(entry, code)
        found = [case for case in cases if all(one.added_by is not case.added_by for one in case.children)]
        return found[0] if len(found) == 1 else None

    def case_numbered(self, row: Row) -> Draft | None:
        """The one case at the row's site with the row's code, if that could be a laboratory's number."""
        if sum(map(str.isdigit, row.entry.case)) < ACCESSION_DIGITS:
            return None
        found = [
            one for one in self._cases_named[folded(row.entry.case)] if one.stored_path[0] == row.path[0]
        ]
        return found[0] if len(found) == 1 else None

    def stated(self, path: Path, name: str) -> str | float | None:
        """What the sheet's rows say of a patient's or a case's field."""
        return self._stated.get((path, name), (None, None))[0]

    def _require_agreement(self, row: Row) -> None:
        """Two rows of one sheet must not say different things of one patient or case."""
        entry = row.entry
        stated = {(row.path[:2], name): value for name, value in entry.patient_facts.items()}
        of_case = entry.case_facts | ({"diagnosis": entry.diagnosis} if entry.diagnosis else {})
        stated |= {(row.path, name): value for name, value in of_case.items()}
        for (path, name), value in stated.items():
            earlier, number = self._stated.get((path, name), (value, entry.row))
            if earlier != value and folded(str(earlier)) != folded(str(value)):
                message = (
                    _("Row %(row)d gives this patient the %(field)s “%(value)s”.")
                    if name in entry.patient_facts
                    else _("Row %(row)d gives this case the %(field)s “%(value)s”.")
                )
                column = self.columns.get(name, name.removeprefix(EXTRA))
                raise Refusal(message % {"row": number, "field": column, "value": earlier})
        for subject, value in stated.items():
            self._stated.setdefault(subject, (value, entry.row))
