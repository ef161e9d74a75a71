"""Recognise an erased patient in an old sheet or folder, without keeping their name."""

from collections import defaultdict
from pathlib import PurePosixPath

from django.utils.crypto import salted_hmac

from annotations.models import Change, ErasedName, Image, Patient
from annotations.models.history import REMOVED
from annotations.services.records.history import former_pseudonyms
from annotations.sheets.file_names import stem
from annotations.sheets.text import folded
from oralsite.projects.models import Project


def remember_erased(patient: Patient) -> None:
    names = former_pseudonyms(patient) | {(patient.site_id, patient.pseudonym)}
    codes = list(patient.cases.values_list("code", flat=True))
    removed = Change.objects.filter(case__patient=patient, field=REMOVED).values_list("old", flat=True)
    pictures = {*Image.objects.filter(case__patient=patient).values_list("sha256", flat=True)}
    pictures |= {image["sha256"] for image in removed if image}
    found = {(site, _digest(name, code)) for site, name in names for code in ("", *codes)}
    # A row without a patient or a case is named after its file.
    files = Image.objects.filter(case__patient=patient).values_list("name", flat=True)
    stems = {stem(one) for file in files for one in (file, PurePosixPath(file).name)}
    found |= {(patient.site_id, _digest("", code)) for code in (*codes, *stems)}
    found |= {(None, _digest(picture=sha256)) for sha256 in pictures}
    # In an order that does not say which is the pseudonym's.
    ErasedName.objects.bulk_create(
        ErasedName(project_id=patient.project_id, site_id=site, digest=digest)
        for site, digest in sorted(found, key=lambda one: one[1])
    )


class Erased:
    def __init__(self, project: Project) -> None:
        self._sites: dict[str, set[int | None]] = defaultdict(set)
        present = set(project.sites.values_list("pk", flat=True))
        for digest, site in project.erased_names.values_list("digest", "site"):
            self._sites[digest].add(site if site in present else None)

    def sites_with(self, patient: str = "", case: str = "", picture: str = "") -> set[int | None]:
        """Where a patient of that pseudonym, case code or picture was erased. None stands for any site."""
        return self._sites.get(_digest(patient, case, picture), set()) if self._sites else set()


def _digest(patient: str = "", case: str = "", picture: str = "") -> str:
    text = "\n".join((folded(patient), folded(case), picture))
    return salted_hmac("oralsite.erased", text, algorithm="sha256").hexdigest()
