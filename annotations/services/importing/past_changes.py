"""What an import did, from the history of its records."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotations.models import Case, Change, Import
from annotations.services.importing.planning.diff import Line, shown_field
from annotations.services.importing.planning.drafts import IMAGE, LEVELS, Draft, Path
from annotations.services.records.sightings import record_sightings
from oralsite.projects.models import User


def changes_by(source: Import, viewer: User) -> QuerySet[Change]:
    related = ("patient__site", "case__patient__site", "image__case__patient__site", "made_by__site")
    former = ("former_site", "former_patient__site", "former_case__patient__site")
    return (
        Change.objects.visible_to(viewer)
        .filter(made_by=source)
        .select_related(*related, *former)
        .order_by("pk")
    )


def added_by(source: Import, viewer: User) -> dict[str, int]:
    """Those that are still there."""
    return {
        f"{level.word}s": level.model.objects.visible_to(viewer).filter(added_by=source).count()
        for level in LEVELS[1:]
    }


def line_of(change: Change) -> Line:
    """Records have today's names. A move ends where the record is today."""
    record = change.image or change.case or change.patient
    path = _path(record)
    draft = Draft(LEVELS[len(path) - 1], path[-1], None, record.pk if record else None)
    name = shown_field(draft.level, change.field)
    if change.field != draft.level.parent:
        return Line(path, draft, name, change.old, change.new)
    was = _path(change.former_case or change.former_patient or change.former_site)
    was += (
        tuple(values[level.name] for level, values in zip(LEVELS[len(was) :], change.old or (), strict=False))
        if was
        else ()
    )
    site = change.made_by and change.made_by.site
    is_hidden = site and was[:1] != (site.name,)
    old, new = "" if is_hidden else " / ".join(was), " / ".join(path[:-1])
    return Line(path, draft, name, old, new)


def record_references_seen(viewer: User, lines: Iterable[Line]) -> None:
    """Whoever is shown a case's diagnosis, old or new, is no longer blind to it."""
    shown = [(one.draft, one.old or one.new) for one in lines if one.draft and one.field == "diagnosis"]
    record_sightings(
        viewer,
        [Case(pk=case.pk, reference=grade) for draft, grade in shown for case in _cases(draft) if case.pk],
    )


def _cases(draft: Draft) -> list[Draft]:
    """Of an image that moves: the one that it leaves, and the one that it joins."""
    return [draft.before[IMAGE.parent], draft.parent] if draft.level is IMAGE else [draft]


def _path(record: object) -> Path:
    for level in LEVELS:
        if isinstance(record, level.model):
            parent = getattr(record, level.parent.removesuffix("_id"), None)
            return (*_path(parent), getattr(record, level.name))
    return ()
