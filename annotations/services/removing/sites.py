"""Merge a site into another, or remove an empty one. Frozen datasets and studies keep the site they had."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from django.db.models import ManyToOneRel, QuerySet
from django.utils.translation import gettext as _

from annotations.models import Batch, Export, Patient
from annotations.services.exporting.exports import delete_export
from annotations.services.importing import uploads
from annotations.services.records.merging import merge_patients
from annotations.services.records.writing import change_records
from annotations.sheets.text import folded
from oralsite.locks import exclusive
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.projects.services.invitations import withdraw
from oralsite.refusal import Refusal

MAX_PSEUDONYM_LENGTH = Patient._meta.get_field("pseudonym").max_length or 0


@dataclass(frozen=True)
class SharedPseudonym:
    """`patient` is of the site that goes, and `namesake` of the one that stays."""

    patient: Patient
    namesake: Patient


def shared_pseudonyms(site: Site, into: Site) -> list[SharedPseudonym]:
    exact = {one.pseudonym: one for one in into.patients.order_by("-pk")}
    alike = {folded(name): one for name, one in exact.items()}
    return [
        SharedPseudonym(patient, namesake)
        for patient in site.patients.order_by("pseudonym")
        if (namesake := exact.get(patient.pseudonym) or alike.get(folded(patient.pseudonym)))
    ]


def waiting_uploads(site: Site) -> QuerySet[Batch]:
    return site.project.batches.filter(site=site, uploads__isnull=False).distinct()


def merge_sites(*, site: Site, into: Site, same: Mapping[int, bool], typed: str, actor: User) -> None:
    """`same` says for each patient with a shared pseudonym, by id, whether the two are one person."""
    if site == into or site.project_id != into.project_id:
        raise Refusal(_("Choose another site of this project."))
    if typed.split() != site.name.split():
        raise Refusal(_("Type the name exactly as it is shown: %(name)s") % {"name": site})
    with _undisturbed(site, into):
        shared = shared_pseudonyms(site, into)
        if unanswered := [one.patient for one in shared if one.patient.pk not in same]:
            raise Refusal(
                _("Both sites have a patient %(patient)s. Say whether they are the same person.")
                % {"patient": unanswered[0]}
            )
        if len(same) > len(shared):
            raise Refusal(_("The pseudonyms that both sites have are no longer the same. Look again."))
        apart = [one.patient for one in shared if not same[one.patient.pk]]
        for one in shared:
            if same[one.patient.pk]:
                merge_patients(kept=one.namesake, other=one.patient, actor=actor)
        _rename(apart, site, into, actor)
        moved = site.patients.count()
        _drop_files(site, actor)
        _move_rows(site, into)
        _retire(site, merged_into=into.name, renamed_patients=bool(apart))
        counts = {"moved": moved, "merged": len(shared) - len(apart), "renamed": len(apart)}
        names = {"name": site.name, "into": into.name}
        audit.record("site.merged", project=site.project, actor=actor, target=site, **names, **counts)


def why_site_stays(site: Site) -> str:
    """An empty text for one that can be removed."""
    if site.patients.exists():
        return _("This site has patients. Move them to another site, or merge it into one.")
    # Without their site, they would see all the others.
    if members := site.project.memberships.filter(site=site).select_related("user"):
        return _("Some members are confined to this site: %(names)s. Change that under People first.") % {
            "names": ", ".join(str(member.user) for member in members)
        }
    return ""


def remove_site(*, site: Site, actor: User) -> None:
    with _undisturbed(site):
        if reason := why_site_stays(site):
            raise Refusal(reason)
        for invitation in site.project.invitations.filter(site=site):
            withdraw(invitation=invitation, actor=actor)
        _drop_files(site, actor)
        _retire(site, merged_into="", renamed_patients=False)
        audit.record("site.removed", project=site.project, actor=actor, target=site, name=site.name)


@contextmanager
def _undisturbed(*sites: Site) -> Iterator[None]:
    """No import may add a patient to a site that is going, nor an export read half a merge."""
    project = sites[0].project
    _require_no_transfer(project)
    with exclusive(f"import-{project.pk}"), transaction.atomic():
        Project.objects.select_for_update().get(pk=project.pk)
        _require_no_transfer(project)
        for site in sites:
            site.refresh_from_db(from_queryset=Site.with_retired.select_for_update())
            if site.retired:
                raise Refusal(_("The site %(site)s has already been merged or removed.") % {"site": site})
        yield


def _require_no_transfer(project: Project) -> None:
    if project.jobs.transfers().exists():
        raise Refusal(_("An import or export is under way. Try again when it has finished."))


def _rename(patients: list[Patient], site: Site, into: Site, actor: User) -> None:
    """P1 of North becomes “P1 (North)”."""
    taken = set(
        map(folded, Patient.objects.filter(site__in=[site, into]).values_list("pseudonym", flat=True))
    )
    for patient in patients:
        endings = (f" ({site})" if number == 1 else f" ({site} {number})" for number in count(1))
        names = (patient.pseudonym[: MAX_PSEUDONYM_LENGTH - len(ending)] + ending for ending in endings)
        name = next(one for one in names if folded(one) not in taken)
        taken.add(folded(name))
        change_records([patient], {"pseudonym": name}, actor=actor)
        audit.record(
            "patient.edited", project=site.project, actor=actor, target=patient, fields=["pseudonym"]
        )


def _drop_files(site: Site, actor: User) -> None:
    """At another site, a waiting sheet's pseudonyms could mean other people, and an export would mislead."""
    for batch in waiting_uploads(site):
        uploads.abandon(batch=batch, actor=actor)
    for export in Export.objects.filter(site=site):
        delete_export(export=export, actor=actor)


def _move_rows(site: Site, into: Site) -> None:
    for relation in Site._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and not getattr(relation.field.model, "keeps_its_site", False):
            name = relation.field.name
            relation.field.model._base_manager.filter(**{name: site}).update(**{name: into})


def _retire(site: Site, *, merged_into: str, renamed_patients: bool) -> None:
    """The sites that it had taken in follow it."""
    earlier = Site.with_retired.filter(project=site.project_id, merged_into=site.name)
    if renamed_patients:
        earlier.update(renamed_patients=True)
    earlier.update(merged_into=merged_into)
    site.retired, site.merged_into, site.renamed_patients = True, merged_into, renamed_patients
    site.save()
