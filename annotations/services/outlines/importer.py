"""Turn planned outlines into regions. The browser and the command line both come through here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from uuid import UUID, uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.geometry.repair import to_geojson
from annotations.models import Batch, Image, ImportedRegion, Label, OutlineImport
from annotations.models.regions import RegionOrigin
from annotations.services.outlines.comparing import Change, Comparison, compare
from annotations.services.outlines.placing import Placed, Placer, short_name
from annotations.services.outlines.plan import OutlinePlan
from annotations.services.outlines.report import Decision, OutlineChoices, OutlineRemark, OutlineReport
from annotations.services.regions.labels import NEGATIVE_COLOURS, POSITIVE_COLOURS
from annotations.services.regions.saving import Conflict, RegionChange, save_region
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

REGIONS_PER_TRANSACTION = 200
COLOURS = (*POSITIVE_COLOURS, *NEGATIVE_COLOURS)


def changes_of(plan: OutlinePlan, choices: OutlineChoices) -> Iterator[Change]:
    """What the import would do to regions that are there. Nothing is written."""
    placer = Placer(plan, choices, OutlineReport())
    for image in placer.by_image:
        if image.regions.exists():
            yield from compare(placer.deliver(image)).changes


class OutlineImporter:
    def __init__(
        self, project: Project, choices: OutlineChoices, actor: User | None, batch: Batch | None = None
    ) -> None:
        self._project, self._choices, self._actor, self._batch = project, choices, actor, batch
        self._labels = {label.name.casefold(): label for label in project.labels.all()}
        self._report = OutlineReport()
        self._ids: set[UUID] = set()

    def run(self, plan: OutlinePlan, progress: Progress) -> OutlineReport:
        placer, report, project = Placer(plan, self._choices, self._report), self._report, self._project
        for done, image in enumerate(placer.by_image):
            counts = {"number": done + 1, "total": len(placer.by_image)}
            progress(done / len(placer.by_image), _("Image %(number)d of %(total)d") % counts)
            self._carry_out(image, compare(placer.deliver(image)))
        totals = {"added": report.added, "changed": len(report.changes), "held": len(report.held)}
        audit.record("outlines.imported", project=project, actor=self._actor, target=project, **totals)
        return report

    def _carry_out(self, image: Image, comparison: Comparison) -> None:
        report, new = self._report, comparison.new
        report.known += comparison.known
        for change in comparison.changes:
            decision = self._choices.decisions.get(change.key, self._choices.otherwise)
            if decision == Decision.KEEP_BOTH:
                new += change.shapes
            elif decision == Decision.ACCEPT:
                self._accept(change, comparison)
            else:
                report.held.append(change.line)
        for start in range(0, len(new), REGIONS_PER_TRANSACTION):
            with transaction.atomic():
                for placed in new[start : start + REGIONS_PER_TRANSACTION]:
                    try:
                        self._add(image, placed, comparison)
                        report.added += 1
                    except Conflict:
                        report.known += 1
                    except Refusal as refusal:
                        place = image.name, image.pk, placed.shape.number
                        report.skipped.append(OutlineRemark(placed.file, str(refusal), *place))

    def _accept(self, change: Change, comparison: Comparison) -> None:
        region, new, line = change.old.region, change.new, change.line
        try:
            if new and new.kind == region.kind:
                self._save(change.image, region.pk, self._state(new, region.version), change.file, new.digest)
            else:
                removal = RegionChange(
                    uuid4(), region.version, region.kind, region.geometry, region.label, True
                )
                self._save(change.image, region.pk, removal, change.file, "")
                if new:
                    self._add(change.image, new, comparison)
        except Conflict:
            self._report.held.append(
                replace(line, reason=_("Someone changed this region during the import."))
            )
        else:
            self._report.changes.append(line)
            self._report.replaced += len(change.shapes)

    def _add(self, image: Image, placed: Placed, comparison: Comparison) -> None:
        region_id = next(one for one in comparison.stored.free_ids(placed) if one not in self._ids)
        self._ids.add(region_id)
        self._save(image, region_id, self._state(placed, 0), placed.file, placed.digest)

    def _state(self, placed: Placed, version: int) -> RegionChange:
        origin = placed.shape.origin if placed.shape.origin in RegionOrigin.values else RegionOrigin.DRAWN
        geometry, label = to_geojson(placed.outline), self._label(placed.label)
        return RegionChange(uuid4(), version, placed.kind, geometry, label, origin=origin)

    def _save(self, image: Image, region_id: UUID, state: RegionChange, file: str, digest: str) -> None:
        source = self._source
        with transaction.atomic():
            # Whoever imports it did not draw it: an author's regions count as their answer, and as blind.
            region = save_region(
                image=image, region_id=region_id, change=state, author=None, actor=self._actor
            )
            ImportedRegion.objects.create(
                source=source, region=region, version=region.version, file=short_name(file), shape=digest
            )

    @cached_property
    def _source(self) -> OutlineImport:
        """Made with the first write. A job that is tried again goes on with the same."""
        earlier = OutlineImport.objects.filter(batch=self._batch).first() if self._batch else None
        source = earlier or self._project.outline_imports.create(batch=self._batch, created_by=self._actor)
        self._report.import_id = source.pk
        return source

    def _label(self, name: str | None) -> Label | None:
        if name and name.casefold() not in self._labels:
            colour = COLOURS[len(self._labels) % len(COLOURS)]
            self._labels[name.casefold()] = self._project.labels.get_or_create(
                name=name, defaults={"colour": colour}
            )[0]
            self._report.new_labels.append(name)
        return self._labels.get((name or "").casefold())
