"""Where the project's records used to be, since old sheets and folders still say so."""

from collections import defaultdict
from itertools import product

from django.db.models import Q

from annotations.models.history import REMOVED
from annotations.services.importing.planning.drafts import CASE, PATIENT, Draft, Drafts
from annotations.services.importing.planning.rows import is_named_after
from annotations.services.records.erased_names import Erased
from annotations.services.records.history import former_names
from annotations.sheets.text import folded


class Past:
    def __init__(self, drafts: Drafts) -> None:
        self.erased = Erased(drafts.project)
        # By the id of the site or patient that held it, and the name that it had there.
        self.patients: dict[tuple[int | None, str], Draft] = {}
        self.cases: dict[tuple[int | None, str], Draft] = {}
        # By its hash, the case that a picture was removed from.
        self.removed_from: dict[str, Draft] = {}
        self._left: set[int] = set()
        # The pseudonyms of patients who have left the site to which the import is confined.
        self.gone: set[str] = set()
        for pk, (site, name) in former_names(drafts.project.patients.all()):
            if (patient := drafts.stored[PATIENT].get(pk)) is None:
                self.gone |= {folded(name)} if drafts.site and site == drafts.site.pk else set()
            elif not any(_was_made_up(name, case) for case in patient.children):
                self.patients[site, folded(name)] = patient
        self._load_cases(drafts)

    def had_picture(self, case: Draft) -> bool:
        return bool(case.children) or case.pk in self._left

    def _load_cases(self, drafts: Drafts) -> None:
        changes = drafts.project.changes.filter(undone=False)
        changes = changes.filter(Q(field__in=["code", "patient_id", REMOVED]) | ~Q(former_case=None))
        patients, codes = defaultdict[Draft, set[int]](set), defaultdict[Draft, set[str]](set)
        columns = ("case", "field", "old", "former_patient", "former_case")
        for pk, name, old, former_patient, former_case in changes.values_list(*columns):
            if former_case:
                self._left.add(former_case)
            elif (case := drafts.stored[CASE].get(pk)) is None:
                continue
            elif name == REMOVED:
                self._left.add(pk)
                self.removed_from[old["sha256"]] = case
            elif name == "patient_id":
                patients[case].add(former_patient)
            elif old and not _was_made_up(old, case):
                codes[case].add(old)
        for case in {*patients, *codes}:
            for patient, code in product({case.parent.pk, *patients[case]}, {case.name, *codes[case]}):
                self.cases[patient, folded(code)] = case


def _was_made_up(name: str, case: Draft) -> bool:
    return any(is_named_after(name, image) for image in case.children)
