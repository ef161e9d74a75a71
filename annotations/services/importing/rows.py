"""Write what a sheet's row says to its patient, case and image. A blank cell erases nothing."""

import re
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient, Record
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.importing.entry import Entry
from annotations.services.records.frozen import is_frozen, require_movable
from annotations.services.records.validation import EXTRA, Values
from annotations.services.records.writing import (
    REFERENCE,
    case_named,
    change_records,
    field_names,
    find_or_add_case,
    find_or_add_patient,
    remove_record,
)
from annotations.sheets.file_names import same_file, stem
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.projects.services.projects import site_named
from oralsite.refusal import Refusal

DEFAULT_SITE = "Main site"


@transaction.atomic
def patient_for(entry: Entry, *, project: Project, site: Site | None, actor: User | None) -> Patient:
    return _patient_for(entry, _site(entry, project, site), actor)


@transaction.atomic
def case_for(entry: Entry, *, project: Project, site: Site | None, actor: User | None) -> Case:
    """The row's case, created if new, with the row's values written to it and to its patient."""
    patient = _patient_for(entry, _site(entry, project, site), actor)
    case, created = find_or_add_case(patient, entry.case)
    _write(case, entry.case_values, actor, audited=not created)
    return case


@transaction.atomic
def update_image(
    image: Image, entry: Entry, *, project: Project, site: Site | None, actor: User | None
) -> None:
    """Give the image the row's values, and move it if the row names another case."""
    # Read again: an earlier row may have changed its case.
    image = (
        project.images.select_for_update(of=["self"]).select_related("case__patient__site").get(pk=image.pk)
    )
    former = image.case
    if site and former.patient.site_id != site.pk:
        raise Refusal(_("The project already holds this picture."))
    if entry.row is None:
        return
    home = _site(entry, project, site or (None if entry.site else former.patient.site))
    filed = former.patient.site_id, former.patient.pseudonym, former.code
    if moves := (home.pk, entry.patient, entry.case) != filed:
        check_movable(image, entry)
        successor = case_named(site=home, pseudonym=entry.patient, code=entry.case)
        change_records([image], {"case_id": successor.pk}, actor=actor)
        if former.code == entry.case or _is_placeholder(former, image):
            _inherit(successor, former, actor)
        audit.record("image.moved", project=project, actor=actor, target=image)
    case = case_for(entry, project=project, site=home, actor=actor)
    _write(image, entry.among(IMAGE_FIELDS), actor, audited=True)
    if moves:
        _remove_if_emptied(former, case, entry)


def check_movable(image: Image, entry: Entry) -> None:
    # Under another name it is no correction, but one picture filed under two cases.
    if not same_file(image.name, entry.file) and (
        image.case.reference or not _is_placeholder(image.case, image)
    ):
        raise Refusal(
            _("The project already holds this picture as %(file)s, in case %(case)s of patient %(patient)s.")
            % {"file": image.name, "case": image.case, "patient": image.case.patient}
        )
    require_movable(image)


def _site(entry: Entry, project: Project, site: Site | None) -> Site:
    if site and entry.site and entry.site.casefold() != site.name.casefold():
        raise Refusal(_("The row is for another site than %(site)s.") % {"site": site})
    return site or site_named(project, entry.site or DEFAULT_SITE)


def _patient_for(entry: Entry, site: Site, actor: User | None) -> Patient:
    patient, created = find_or_add_patient(site, entry.patient)
    _write(patient, entry.among(PATIENT_FIELDS), actor, audited=not created)
    return patient


def _write(record: Record, values: Values, actor: User | None, *, audited: bool) -> None:
    changed = field_names(change_records([record], values, actor=actor))
    if audited and (fields := [name for name in changed if name not in REFERENCE]):
        action = f"{record._meta.model_name}.updated"
        audit.record(action, project=record.project, actor=actor, target=record, fields=fields)
    if any(name in REFERENCE for name in changed):
        audit.record("reference.set", project=record.project, actor=actor, target=record)


def _filled(record: Record, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names if getattr(record, name) not in (None, "")}


def _is_placeholder(case: Case, image: Image) -> bool:
    """A case that is named after its image, because no sheet named it."""
    unnumbered = re.sub(r" \(\d+\)$", "", case.code)
    return any(same_file(code, stem(image.name)) for code in (case.code, unnumbered))


def _inherit(case: Case, former: Case, actor: User | None) -> None:
    """The same case under a corrected name keeps what was known of it."""
    values = _filled(former, CASE_FIELDS) | _filled(case, CASE_FIELDS)
    values |= {EXTRA + name: text for name, text in (former.extra | case.extra).items()}
    if case.reference:
        values.pop("reference_source", None)
    else:
        values["reference"] = former.reference
    _write(case, values, actor, audited=False)
    if former.patient.pseudonym in (former.code, case.patient.pseudonym):
        known = _filled(former.patient, PATIENT_FIELDS) | _filled(case.patient, PATIENT_FIELDS)
        _write(case.patient, known, actor, audited=False)


def _remove_if_emptied(former: Case, successor: Case, entry: Entry) -> None:
    """Remove what a move has emptied, unless it holds a field that its successor lacks."""
    names = (*CASE_FIELDS, "reference")
    superseded = _filled(former, names).keys() <= _filled(successor, names).keys()
    if (
        not superseded
        or former.extra.keys() - successor.extra.keys() - entry.mapped
        or former.images.exists()
        or is_frozen(former)
    ):
        return
    patient = former.patient
    remove_record(former)
    superseded = _filled(patient, PATIENT_FIELDS).keys() <= _filled(successor.patient, PATIENT_FIELDS).keys()
    if superseded and not patient.cases.exists() and not is_frozen(patient):
        remove_record(patient)
