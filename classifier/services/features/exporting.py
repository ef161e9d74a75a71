"""Hand features out: one slide's file at once, or a zip of all that a job builds."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Export, Image, Part, Tissue
from annotations.models.exports import OF_FEATURES
from annotations.services.exporting.exports import add_export, store_export
from annotations.services.records.sightings import record_sightings
from annotations.services.tissue.masks import tissue_of
from annotations.sheets.safe_names import exported_stems, safe_name
from annotations.sheets.writer import FORMULA, Cell, write_csv
from classifier.engine.bags import Block
from classifier.engine.slide.blocks import by_block
from classifier.models import FeatureSet, SlideFeatures
from classifier.plans.backbones import without_suffix
from classifier.plans.tiling import Tiling
from classifier.services.features.estimates import require_disk
from classifier.services.features.hdf5 import SlideFiles, magnification_of
from classifier.services.features.listing import latest_of_each_image, stored_sets
from classifier.services.features.stored import DAMAGED, MISSING, STORED, StoredSlide
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress, part_of
from oralsite.projects import audit
from oralsite.projects.models import Site, User
from oralsite.refusal import Refusal

KIND = "export-features"
CHUNK_BYTES = 2**20
MOST_BYTES_ALONE = 500 * 10**6  # of a file that is written while a request waits: about two seconds
SCALE_TOLERANCE = 0.1
# CLAM reads the first three, and splits by `case_id`.
COLUMNS = ("case_id", "slide_id", "label", "patient", "case", "site", "file", "exclusion_reason")


class Incomplete(Refusal):
    """A slide's features do not cover its tissue. Elsewhere, a part of it would pass for the whole."""


def is_too_large_alone(slide: SlideFeatures) -> bool:
    return 4 * slide.tiles * slide.feature_set.encoder.width > MOST_BYTES_ALONE


def open_slide_file(*, slide: SlideFeatures, actor: User) -> tuple[IO[bytes], str]:
    """Its content and its name."""
    if is_too_large_alone(slide):
        raise Refusal(_("This slide's file is too large to be made while you wait. Export the zip instead."))
    name = _slide_ids([slide.image.name])[0]
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile(dir=settings.DATA_DIR))
        _write_slide(slide, name, file)
        audit.record("features.downloaded", project=slide.image.project, actor=actor, target=slide.image)
        record_sightings(actor, [slide.image.case])
        on_failure.pop_all()
    file.seek(0)
    return file, f"{name}.h5"


@transaction.atomic
def start_export(*, feature_set: FeatureSet, layout: Part, site: Site | None, actor: User) -> Export:
    """A member who is confined to a site gets that site's slides."""
    project = feature_set.encoder.project
    site = actor.memberships.get(project=project).site or site
    if (
        export := exports_of(feature_set)
        .filter(job__in=Job.objects.active(), parts=[layout], site=site)
        .first()
    ):
        return export
    # It is put together first, and then copied to the storage.
    require_disk(2 * FeatureZip(feature_set, layout, site).expected_bytes())
    job = enqueue(KIND, project=project, actor=actor, feature_set=feature_set.pk)
    return add_export(job=job, parts=[layout], site=site)


def exports_of(feature_set: FeatureSet) -> QuerySet[Export]:
    return feature_set.encoder.project.exports.filter(OF_FEATURES, job__payload__feature_set=feature_set.pk)


def run_export(job: Job, progress: Progress) -> dict[str, int]:
    def write(export: Export, target: IO[bytes]) -> dict[str, int]:
        feature_set = FeatureSet.objects.get(pk=job.payload["feature_set"])
        zipped = FeatureZip(feature_set, Part(export.parts[0]), export.site)
        return zipped.write(target, part_of(progress, 0, 0.7))

    return store_export(job, write)


@dataclass(frozen=True)
class FeatureZip:
    feature_set: FeatureSet
    layout: Part
    site: Site | None

    @property
    def slides(self) -> QuerySet[SlideFeatures]:
        slides = self.feature_set.slides.all()
        return latest_of_each_image(
            slides.filter(image__case__patient__site=self.site) if self.site else slides
        )

    def expected_bytes(self) -> int:
        if not (totals := stored_sets(self.slides)):
            raise Refusal(_("None of these slides has stored features, so there is nothing to export."))
        return totals[0].exported_bytes

    def write(self, target: IO[bytes], progress: Progress) -> dict[str, int]:
        """One block is in memory at a time. It returns how many patients and slides it holds."""
        listed = list(self.slides.values_list("pk", "image__name"))
        names = _slide_ids([name for _pk, name in listed])
        rows = SlideFeatures.objects.select_related("image__case__patient__site", "feature_set__encoder")
        labels: list[list[Cell]] = []
        left_out: list[list[Cell]] = []
        with ZipFile(target, "w") as zipped:
            for done, ((pk, _name), name) in enumerate(zip(listed, names, strict=True)):
                counts = {"number": done + 1, "total": len(listed)}
                progress(done / len(listed), _("Slide %(number)d of %(total)d") % counts)
                # A command is no job, so it holds up no erasure.
                if slide := rows.filter(pk=pk).first():
                    try:
                        labels.append([*_cells(slide.image, name), *self._add(zipped, slide, name)])
                    except Incomplete as reason:
                        left_out.append([*_cells(slide.image, name), str(reason)])
            if not labels:
                raise Refusal(
                    _("No slide has features for all its tissue. Train or run a slide model first.")
                )
            zipped.writestr("labels.csv", write_csv([[*COLUMNS, "tiles", "damaged_tiles"], *labels]))
            if left_out:
                zipped.writestr("left_out.csv", write_csv([[*COLUMNS, "reason"], *left_out]))
        return {"patients": len({row[0] for row in labels}), "images": len(labels), "left_out": len(left_out)}

    def _add(self, zipped: ZipFile, slide: SlideFeatures, name: str) -> tuple[int, int]:
        """How many tiles it wrote, and how many were damaged."""
        features, patches = self._paths(name)
        # HDF5 seeks as it writes, which a zip's member cannot.
        with TemporaryFile(dir=settings.DATA_DIR) as file:
            files, damaged = _write_slide(slide, name, file)
            file.seek(0)
            with zipped.open(features, "w", force_zip64=True) as member:
                shutil.copyfileobj(file, member, CHUNK_BYTES)
        files.write_patches(places := BytesIO(), for_clam=self.layout is Part.CLAM)
        zipped.writestr(patches, places.getvalue())
        return len(files.places), damaged

    def _paths(self, name: str) -> tuple[str, str]:
        if self.layout is Part.CLAM:
            return f"h5_files/{name}.h5", f"patches/{name}.h5"
        magnification = magnification_of(self.feature_set)
        scale = f"{magnification:.4g}x" if magnification else "unscaled"
        folder = f"{scale}_{self.feature_set.size}px_0px_overlap"
        encoder = safe_name(without_suffix(self.feature_set.encoder.backbone))
        return f"{folder}/features_{encoder}/{name}.h5", f"{folder}/patches/{name}_patches.h5"


def tiles_to_export(stored: StoredSlide) -> Tiling:
    """Those of today's tissue, damaged ones too."""
    slide, image = stored.row, stored.row.image
    if stated := slide.feature_set.microns:
        if not image.microns_per_pixel:
            raise Incomplete(_("It has no scale, so its tiles may be larger or smaller than the others'."))
        if abs(image.microns_per_pixel * slide.side / slide.feature_set.size / stated - 1) > SCALE_TOLERANCE:
            raise Incomplete(_("Its scale was corrected after it was embedded."))
    # Finding tissue is a job's work.
    is_found = Tissue.objects.current().filter(image=image).exists()
    tiling = Tiling(slide.side, tissue_of(image).tiles(slide.side)) if is_found else None
    if tiling is None or stored.among(tiling, MISSING).count:
        raise Incomplete(_("Some of its tissue is not embedded yet. Train or run a slide model on it first."))
    if not stored.among(tiling, STORED).count:
        raise Incomplete(_("It has no tissue that could be read."))
    return tiling


def _write_slide(slide: SlideFeatures, name: str, target: IO[bytes]) -> tuple[SlideFiles, int]:
    """It also returns how many tiles were damaged."""
    tiling = tiles_to_export(stored := StoredSlide(slide))
    places = by_block(stored.among(tiling, STORED).places)

    def blocks() -> Iterator[Block]:
        for square, some in places.items():
            if not (block := stored.read(square, some)):
                raise Incomplete(_("Some of its features were lost. Train or run a slide model on it first."))
            yield block

    files = SlideFiles(name, slide.image, slide.feature_set, slide.side, np.concatenate([*places.values()]))
    files.write_features(target, blocks())
    return files, stored.among(tiling, DAMAGED).count


def _slide_ids(names: list[str]) -> list[str]:
    """Without folders. None starts as a formula does, or the sheet would spell it unlike its file."""
    short = (name.rpartition("/")[2].lstrip(". ") for name in names)
    return exported_stems([f"_{name}" if FORMULA.match(name) else name for name in short])


def _cells(image: Image, name: str) -> list[Cell]:
    case, patient = image.case, image.case.patient
    return [
        *(f"{patient.site.name}/{patient.pseudonym}", name, case.reference),
        *(patient.pseudonym, case.code, patient.site.name, image.name, case.exclusion_reason),
    ]
