"""Names that differ only in letter case or spacing. No door makes such a pair, but old ones are stored."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.core.cache import cache
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, Patient
from annotations.services.records.merging import merge_patients
from annotations.services.records.merging_cases import merge_cases
from annotations.sheets.text import folded
from oralsite.projects.models import Project, Site, User
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal

# Each kind of record, its name, and what that is unique within.
KINDS: dict[str, tuple[Any, str, str]] = {
    "site": (Site, "name", "project_id"),
    "patient": (Patient, "pseudonym", "site_id"),
    "case": (Case, "code", "patient_id"),
}
SECONDS_TRUSTED = 3600


@dataclass(frozen=True)
class SimilarNames:
    """Two or more records of one kind, oldest first."""

    kind: str
    records: list[Any]


def similar_names(project: Project, user: User) -> list[SimilarNames]:
    """Those that the user may curate."""
    found = []
    for kind, groups in _groups_in(project).items():
        visible = KINDS[kind][0].objects.visible_to(user, CURATE)
        records = visible.in_bulk([pk for group in groups for pk in group])
        found += [
            SimilarNames(kind, [records[pk] for pk in one]) for one in groups if records.keys() >= set(one)
        ]
    return found


def merge_similar(*, project: Project, kind: str, kept: int, other: int, actor: User) -> None:
    """Patients or cases. Sites have more to settle: see `merge_sites`."""
    groups = [group.records for group in similar_names(project, actor) if group.kind == kind]
    for records in ({record.pk: record for record in group} for group in groups):
        if kept != other and records.keys() >= {kept, other}:
            merge: Any = {"patient": merge_patients, "case": merge_cases}[kind]
            merge(kept=records[kept], other=records[other], actor=actor)
            return
    raise Refusal(_("That pair has already been resolved."))


def _groups_in(project: Project) -> dict[str, list[list[int]]]:
    """Only an archive's rows can bring a new pair, so a project without any is not searched at each visit."""
    rows = {kind: model.objects.filter(project=project) for kind, (model, *_names) in KINDS.items()}
    newest = "-".join(str(one.aggregate(last=Max("pk"))["last"]) for one in rows.values())
    key = f"no-similar-names-{project.pk}-{newest}"
    if cache.get(key):
        return {}
    groups = {kind: _groups(rows[kind], *KINDS[kind][1:]) for kind in KINDS}
    cache.set(key, not any(groups.values()), SECONDS_TRUSTED)
    return groups


def _groups(rows: QuerySet[Any], name: str, parent: str) -> list[list[int]]:
    alike = defaultdict(list)
    for pk, text, within in rows.order_by("pk").values_list("pk", name, parent):
        alike[within, folded(text)].append(pk)
    return [group for group in alike.values() if len(group) > 1]
