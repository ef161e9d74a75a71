"""The project's records as an import meets them, read once, so that planning needs no query per row."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient
from annotations.services.importing.entry import Entry
from annotations.services.importing.rows import DEFAULT_SITE
from annotations.sheets.file_names import FileIndex
from annotations.sheets.text import folded
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal

Key = tuple[str, ...]


def patient_key(entry: Entry) -> Key:
    return folded(entry.site), folded(entry.patient)


def case_key(entry: Entry) -> Key:
    return *patient_key(entry), folded(entry.case)


def filed_under(entry: Entry, case: Case) -> Entry:
    """Fill in the names that the row leaves open from a case that it is known to mean."""
    return replace(
        entry,
        site=entry.site or case.patient.site.name,
        patient=entry.patient or case.patient.pseudonym,
        case=entry.case or case.code,
    )


class KnownRecords:
    """With a `site`, it holds nothing of the others."""

    def __init__(self, project: Project, site: Site | None) -> None:
        self.site = site
        self.patients: dict[Key, Patient] = {}
        self.cases: dict[Key, Case] = {}
        self.images: dict[int, Image] = {}
        self._patients_named: dict[str, list[Patient]] = defaultdict(list)
        self._cases_named: dict[str, list[Case]] = defaultdict(list)
        self._cases_of: dict[int, list[Case]] = defaultdict(list)
        self._images_named: dict[str, list[Image]] = defaultdict(list)
        self.site_names = {known.name for known in project.sites.all()}
        self._spellings: dict[Key, str] = {(folded(name),): name for name in self.site_names}

        patients = (site or project).patients.select_related("site").in_bulk()
        for patient in patients.values():
            key: Key = folded(patient.site.name), folded(patient.pseudonym)
            self.patients[key], self._spellings[key] = patient, patient.pseudonym
            self._patients_named[key[-1]].append(patient)
        cases = {case.pk: case for case in project.cases.all() if case.patient_id in patients}
        for case in cases.values():
            case.patient = patients[case.patient_id]
            key = folded(case.patient.site.name), folded(case.patient.pseudonym), folded(case.code)
            self.cases[key], self._spellings[key] = case, case.code
            self._cases_named[key[-1]].append(case)
            self._cases_of[case.patient_id].append(case)
        for image in project.images.all():
            if image.case_id in cases:
                image.case = cases[image.case_id]
                self.images[image.pk] = image
                self._images_named[image.name].append(image)
        self._index = FileIndex(self._images_named)
        self._pictured = {image.case_id for image in self.images.values()}

    def image_for(self, entry: Entry) -> Image | None:
        """Cameras reuse file names, so the row's site, patient and case choose among namesakes."""
        found = [image for name in self._index.matches(entry.file) for image in self._images_named[name]]
        for key in (lambda named: folded(named.site), patient_key, case_key):
            if len(found) > 1:
                found = [image for image in found if agrees(entry, image.case, key)] or found
        if len(found) > 1:
            raise Refusal(
                _("Several of the project's images have this name. Give its folder, patient or case.")
            )
        return found[0] if found else None

    def case_for(self, entry: Entry) -> Case | None:
        found = [case for case in self._cases_named[folded(entry.case)] if agrees(entry, case)]
        if len(found) > 1:
            raise Refusal(_("Several patients have a case of this name. Give the patient and the site."))
        return found[0] if found else None

    def case_awaiting(self, code: str) -> Case | None:
        """The case that an earlier sheet made for a file which had not arrived."""
        found = [case for case in self._cases_named[folded(code)] if case.pk not in self._pictured]
        return found[0] if len(found) == 1 else None

    def site_of(self, pseudonym: str) -> str:
        found = self._patients_named[folded(pseudonym)]
        if len(found) > 1:
            raise Refusal(_("Several sites have a patient of this name. Give the site."))
        return found[0].site.name if found else ""

    def cases_of(self, entry: Entry) -> list[Case]:
        patient = self.patients.get(patient_key(entry))
        return self._cases_of[patient.pk] if patient else []

    def apart(self, entry: Entry) -> Entry:
        """A new picture that is known only by its file name must not join a namesake's case."""
        name, number = entry.case, 1
        while (case := self.cases.get(case_key(entry))) and case.pk in self._pictured:
            number += 1
            entry = replace(entry, patient=f"{name} ({number})", case=f"{name} ({number})")
        return entry

    def spelled(self, entry: Entry) -> Entry:
        """With its site settled, and each name as the project or an earlier row spells it."""
        if self.site and entry.site and folded(entry.site) != folded(self.site.name):
            raise Refusal(_("The row is for another site than %(site)s.") % {"site": self.site})
        entry = replace(entry, site=self.site.name if self.site else entry.site or DEFAULT_SITE)
        key = case_key(entry)
        return replace(
            entry,
            site=self._spellings.setdefault(key[:1], entry.site),
            patient=self._spellings.setdefault(key[:2], entry.patient),
            case=self._spellings.setdefault(key, entry.case),
        )


def agrees(entry: Entry, case: Case, key: Callable[[Entry], object] = case_key) -> bool:
    """Whether the names that the row gives are the case's."""
    return key(filed_under(entry, case)) == key(filed_under(Entry("", "", ""), case))
