"""The cases that a row of a follow-up sheet names, among those that the user may edit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotations.services.records.history import former_names
from annotations.services.records.sites import SiteNames
from annotations.sheets.text import folded
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal

WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")


class NamedCase(NamedTuple):
    pk: int
    code: str
    patient: int
    pseudonym: str
    site: str

    def __str__(self) -> str:
        return f"{self.site} / {self.pseudonym} / {self.code}"


class UnknownCase(Refusal):
    pass


class SeveralCases(Refusal):
    pass


class CaseFinder:
    def __init__(self, project: Project, site: Site | None) -> None:
        patients = (site or project).patients.all()
        columns = ("pk", "code", "patient", "patient__pseudonym", "patient__site__name")
        self._sites, self._index = SiteNames(project), defaultdict[tuple[str, str], list[NamedCase]](list)
        self._site_names = {folded(site.name) for site in project.sites.all()}
        former = defaultdict(set)
        for patient, (_site, pseudonym) in former_names(patients):
            former[patient].add(folded(pseudonym))
        for row in project.cases.filter(patient__in=patients).order_by("pk").values_list(*columns):
            case = NamedCase(*row)
            for role, name in (("case", case.code), ("patient", case.pseudonym)):
                self._index[role, folded(name)].append(case)
                self._index[f"loose {role}", _loosely(name)].append(case)
            for name in former[case.patient] - {_loosely(case.pseudonym)}:
                self._index["loose patient", _loosely(name)].append(case)

    def known(self, role: str, cells: Iterable[str]) -> int:
        if role == "site":
            return sum(self._site(cell) in self._site_names for cell in set(cells))
        return sum(bool(self._named(role, cell)) for cell in set(cells))

    def find(self, case: str, patient: str, site: str, *, every_case: bool) -> list[NamedCase]:
        """Several only if they are one patient's, and the user has said that a row holds for each."""
        if not (case or patient):
            raise UnknownCase(_("It names no case and no patient."))
        found = self._named("patient", patient, site) if patient else self._named("case", case, site)
        if case and patient:
            exact = [one for one in found if folded(one.code) == folded(case)]
            found = exact or [one for one in found if _loosely(one.code) == _loosely(case)]
        if not found:
            raise UnknownCase(_("No case that you can edit has this name."))
        if len({one.patient for one in found}) > 1:
            raise Refusal(_("Several patients fit this name. Add a column for the patient or the site."))
        if len(found) > 1 and (case or not every_case):
            text = _("This patient has several cases: %(cases)s. Say which in a column for the case.")
            raise SeveralCases(text % {"cases": ", ".join(one.code for one in found[:5])})
        return found

    def _named(self, role: str, name: str, site: str = "") -> list[NamedCase]:
        wanted = self._site(site)
        for key in ((role, folded(name)), (f"loose {role}", _loosely(name))):
            if found := [one for one in self._index.get(key, ()) if not site or folded(one.site) == wanted]:
                return list(dict.fromkeys(found))
        return []

    def _site(self, name: str) -> str:
        return folded(self._sites.current(name))


def _loosely(name: str) -> str:
    """A spreadsheet turns 007 into 7, and 7 into 7.0."""
    return number[1] if (number := WHOLE_NUMBER.fullmatch(name)) else folded(name)
