"""Write what a sheet's row says to its patient, case and image. A blank cell erases nothing."""

import re
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import ForeignObjectRel
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient
from annotations.services.importing.entry import CASE_FIELDS, IMAGE_FIELDS, PATIENT_FIELDS, Entry
from annotations.services.records.references import case_named, set_reference
from annotations.sheets.file_names import same_file, stem
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.projects.services.projects import site_named
from oralsite.refusal import Refusal

DEFAULT_SITE = "Main site"
Record = Patient | Case | Image


@transaction.atomic
def patient_for(entry: Entry, *, project: Project, site: Site | None, actor: User | None) -> Patient:
    patient, created = Patient.objects.get_or_create(
        project=project, site=_site(entry, project, site), pseudonym=entry.patient
    )
    _write(patient, entry.among(PATIENT_FIELDS), actor, audited=not created)
    return patient


@transaction.atomic
def case_for(entry: Entry, *, project: Project, site: Site | None, actor: User | None) -> Case:
    """The row's case, created if new, with the row's values written to it and to its patient."""
    patient = patient_for(entry, project=project, site=site, actor=actor)
    case, created = Case.objects.get_or_create(project=project, patient=patient, code=entry.case)
    values = entry.among(CASE_FIELDS)
    source = values.pop("reference_source", case.reference_source)
    _write(case, {**values, "extra": entry.extra_over(case.extra)}, actor, audited=not created)
    if entry.diagnosis or source != case.reference_source:
        set_reference(case=case, reference=entry.diagnosis or case.reference, source=source, actor=actor)
    return case


@transaction.atomic
def update_image(
    image: Image, entry: Entry, *, project: Project, site: Site | None, actor: User | None
) -> None:
    """Give the image the row's values, and move it if the row names another case."""
    former = image.case
    if site and former.patient.site_id != site.pk:
        raise Refusal(_("The project already holds this picture."))
    if entry.row is None:
        return
    home = _site(entry, project, site or (None if entry.site else former.patient.site))
    if (home.pk, entry.patient, entry.case) != (
        former.patient.site_id,
        former.patient.pseudonym,
        former.code,
    ):
        check_movable(image, entry)
        image.case = case_named(site=home, pseudonym=entry.patient, code=entry.case)
        image.save(update_fields=["case"])
        if former.code == entry.case or _is_placeholder(former, image):
            _inherit(image.case, former, actor)
        audit.record("image.moved", project=project, actor=actor, target=image)
    image.case = case_for(entry, project=project, site=home, actor=actor)
    _write(image, entry.among(IMAGE_FIELDS), actor, audited=True)
    if image.case != former:
        _tidy(former, image.case, entry)


def check_movable(image: Image, entry: Entry) -> None:
    where = {"file": image.name, "case": image.case, "patient": image.case.patient}
    # Under another name it is no correction, but one picture filed under two cases.
    if not same_file(image.name, entry.file) and (
        image.case.reference or not _is_placeholder(image.case, image)
    ):
        raise Refusal(
            _("The project already holds this picture as %(file)s, in case %(case)s of patient %(patient)s.")
            % where
        )
    if _is_frozen(image):
        raise Refusal(
            _("It cannot move: a dataset or study holds it in case %(case)s of patient %(patient)s.") % where
        )


def _site(entry: Entry, project: Project, site: Site | None) -> Site:
    if site and entry.site and entry.site.casefold() != site.name.casefold():
        raise Refusal(_("The row is for another site than %(site)s.") % {"site": site})
    return site or site_named(project, entry.site or DEFAULT_SITE)


def _write(record: Record, values: Mapping[str, Any], actor: User | None, *, audited: bool) -> None:
    changed = [name for name, value in values.items() if getattr(record, name) != value]
    for name in changed:
        setattr(record, name, values[name])
    record.save(update_fields=changed)
    if changed and audited:
        action = f"{record._meta.model_name}.updated"
        audit.record(action, project=record.project, actor=actor, target=record, fields=changed)


def _filled(record: Record, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names if getattr(record, name) not in (None, "")}


def _is_placeholder(case: Case, image: Image) -> bool:
    """A case that is named after its image, because no sheet named it."""
    unnumbered = re.sub(r" \(\d+\)$", "", case.code)
    return any(same_file(code, stem(image.name)) for code in (case.code, unnumbered))


def _inherit(case: Case, former: Case, actor: User | None) -> None:
    """The same case under a corrected name keeps what was known of it."""
    values = _filled(former, CASE_FIELDS) | _filled(case, CASE_FIELDS)
    source = values.pop("reference_source", "")
    _write(case, {**values, "extra": {**former.extra, **case.extra}}, actor, audited=False)
    if not case.reference:
        set_reference(case=case, reference=former.reference, source=source, actor=actor)
    if former.patient.pseudonym in (former.code, case.patient.pseudonym):
        known = _filled(former.patient, PATIENT_FIELDS) | _filled(case.patient, PATIENT_FIELDS)
        _write(case.patient, known, actor, audited=False)


def _tidy(former: Case, successor: Case, entry: Entry) -> None:
    """Remove what a move has emptied, unless it holds a field that its successor lacks."""
    names = (*CASE_FIELDS, "reference")
    superseded = _filled(former, names).keys() <= _filled(successor, names).keys()
    if (
        former.images.exists()
        or _is_frozen(former)
        or not superseded
        or former.extra.keys() - successor.extra.keys() - entry.mapped
    ):
        return
    patient = former.patient
    former.delete()
    superseded = _filled(patient, PATIENT_FIELDS).keys() <= _filled(successor.patient, PATIENT_FIELDS).keys()
    if superseded and not patient.cases.exists() and not _is_frozen(patient):
        patient.delete()


def _is_frozen(record: Record) -> bool:
    """Whether a floor above refers to it. Their models cannot be imported here, so Django is asked."""
    return any(
        link.field.model._default_manager.filter(**{link.field.name: record}).exists()
        for link in record._meta.get_fields(include_hidden=True)
        if isinstance(link, ForeignObjectRel) and link.field.model._meta.app_label != record._meta.app_label
    )
