"""Undo an import, as far as nothing has built on it."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Import
from annotations.services.importing.planning.reversal import Reversal, links_to
from annotations.services.importing.saving import Saver
from annotations.services.importing.staging import stage_for
from annotations.services.records.writing import Writer
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import Site, User
from oralsite.refusal import Refusal


def plan_undo(source: Import) -> Reversal:
    if source.at is None:
        raise Refusal(_("Nothing was recorded of this import, so it cannot be undone."))
    return Reversal(source)


@transaction.atomic
def start_undo(*, source: Import, actor: User) -> None:
    source.refresh_from_db(from_queryset=Import.objects.select_for_update())
    if any(job and job.is_active for job in (source.job, source.undoing)):
        raise Refusal(_("This import is still being worked on. Wait for that to end."))
    source.undoing = enqueue("undo-import", project=source.project, actor=actor)
    source.save(update_fields=["undoing"])


def run_undo(job: Job, progress: Progress) -> dict[str, Any]:
    done = undo_import(source=job.undone_import, actor=job.created_by, progress=progress)
    return {"removed": done["removed"], "changed": len(done["changes"]), "stayed": len(done["staying"])}


def undo_import(*, source: Import, actor: User | None, progress: Progress) -> dict[str, Any]:
    """Return what was done, as JSON. What stays can be undone later, once nothing rests on it."""
    project = source.project
    with stage_for(project):
        reversal = plan_undo(source)
        done = reversal_as_json(reversal)
        if not reversal.is_possible:
            return done
        Saver(reversal.drafts, Writer(actor, source, undoing=True)).save(progress)
        _remove_sites(source)
        Import.objects.filter(pk=source.pk).update(undone_by=actor, undone_at=timezone.now())
        audit.record("import.undone", project=project, actor=actor, target=source, **reversal.removed)
    return done


def reversal_as_json(reversal: Reversal) -> dict[str, Any]:
    return {
        "removed": reversal.removed,
        "changes": [line.as_json() for line in reversal.changes],
        "staying": [asdict(one) for one in reversal.staying],
    }


def _remove_sites(source: Import) -> None:
    """Those that it added, unless a patient, a member or a result now belongs to them."""
    for site in source.project.sites.filter(name__in=source.new_sites):
        if not any(rows.filter(**{link: site}).exists() for rows, link in links_to(Site)):
            site.delete()
