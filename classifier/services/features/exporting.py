"""Hand features out: one slide's file, or a zip of all that is written while it is sent."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import StrEnum
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from django.conf import settings
from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Tissue
from annotations.services.records.sightings import record_sightings
from annotations.services.tissue.masks import tissue_of
from annotations.sheets.safe_names import exported_stems, safe_name
from annotations.sheets.writer import FORMULA, Cell, write_csv
from classifier.engine.bags import Block
from classifier.engine.slide.blocks import by_block
from classifier.models import FeatureSet, SlideFeatures
from classifier.plans.backbones import without_suffix
from classifier.plans.tiling import Tiling
from classifier.services.features.hdf5 import SlideFiles, magnification_of
from classifier.services.features.listing import latest_of_each_image
from classifier.services.features.stored import DAMAGED, MISSING, STORED, StoredSlide
from oralsite.progress import Progress, no_progress
from oralsite.projects import audit
from oralsite.projects.models import Site, User
from oralsite.refusal import Refusal

CHUNK_BYTES = 2**20
SCALE_TOLERANCE = 0.1
# CLAM reads the first three, and splits by `case_id`.
COLUMNS = ("case_id", "slide_id", "label", "patient", "case", "site", "file", "exclusion_reason")


class Layout(StrEnum):
    TRIDENT = "trident"
    CLAM = "clam"


class Incomplete(Refusal):
    """A slide's features do not cover its tissue. Elsewhere, a part of it would pass for the whole."""


def open_slide_file(*, slide: SlideFeatures, actor: User) -> tuple[IO[bytes], str]:
    """Its content and its name."""
    name = _slide_ids([slide.image.name])[0]
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile(dir=settings.DATA_DIR))
        _write_slide(slide, name, file)
        _record("features.downloaded", slide.feature_set, actor, slides=1)
        on_failure.pop_all()
    file.seek(0)
    return file, f"{name}.h5"


@dataclass
class FeatureExport:
    feature_set: FeatureSet
    layout: Layout
    site: Site | None
    labels: list[list[Cell]] = field(default_factory=list)
    left_out: list[list[Cell]] = field(default_factory=list)

    @property
    def slides(self) -> QuerySet[SlideFeatures]:
        slides = self.feature_set.slides.all()
        return latest_of_each_image(
            slides.filter(image__case__patient__site=self.site) if self.site else slides
        )

    @property
    def download_name(self) -> str:
        encoder = self.feature_set.encoder
        words = [encoder.project, self.site or "", encoder.title, "features", self.layout]
        return f"{slugify(' '.join(map(str, words)), allow_unicode=True)}.zip"

    def chunks(self, progress: Progress = no_progress) -> Iterator[bytes]:
        """One slide at a time is on disk, in a file without a name, and one block in memory."""
        listed = list(self.slides.values_list("pk", "image__name"))
        names = _slide_ids([name for _pk, name in listed])
        pipe: Any = Pipe()
        # Deflated without compression: not every program unpacks a streamed member that is merely stored.
        with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as zipped:
            for done, ((pk, _name), name) in enumerate(zip(listed, names, strict=True)):
                counts = {"number": done + 1, "total": len(listed)}
                progress(done / len(listed), _("Slide %(number)d of %(total)d") % counts)
                # Its patient may have been erased since the download began.
                if slide := self.slides.select_related("image__case__patient__site").filter(pk=pk).first():
                    for _written in self._add(zipped, slide, name):
                        yield pipe.drain()
            zipped.writestr("labels.csv", write_csv([[*COLUMNS, "tiles", "damaged_tiles"], *self.labels]))
            if self.left_out:
                zipped.writestr("left_out.csv", write_csv([[*COLUMNS, "reason"], *self.left_out]))
        yield pipe.drain()

    def _add(self, zipped: zipfile.ZipFile, slide: SlideFeatures, name: str) -> Iterator[None]:
        features, patches = self._paths(name)
        with TemporaryFile(dir=settings.DATA_DIR) as file:
            try:
                files, damaged = _write_slide(slide, name, file)
            except Incomplete as reason:
                self.left_out.append([*_cells(slide.image, name), str(reason)])
                return
            file.seek(0)
            with zipped.open(features, "w", force_zip64=True) as member:
                while member.write(file.read(CHUNK_BYTES)):
                    yield
        files.write_patches(places := BytesIO(), for_clam=self.layout is Layout.CLAM)
        zipped.writestr(patches, places.getvalue())
        self.labels.append([*_cells(slide.image, name), len(files.places), damaged])

    def _paths(self, name: str) -> tuple[str, str]:
        if self.layout is Layout.CLAM:
            return f"h5_files/{name}.h5", f"patches/{name}.h5"
        magnification = magnification_of(self.feature_set)
        scale = f"{magnification:.4g}x" if magnification else "unscaled"
        folder = f"{scale}_{self.feature_set.size}px_0px_overlap"
        encoder = safe_name(without_suffix(self.feature_set.encoder.backbone))
        return f"{folder}/features_{encoder}/{name}.h5", f"{folder}/patches/{name}_patches.h5"


def start_export(
    *, feature_set: FeatureSet, layout: Layout, site: Site | None, actor: User | None
) -> FeatureExport:
    """A member who is confined to a site gets that site's slides."""
    if actor:
        site = actor.memberships.get(project=feature_set.encoder.project_id).site or site
    export = FeatureExport(feature_set, layout, site)
    if not (count := export.slides.count()):
        raise Refusal(_("None of these slides has stored features, so there is nothing to export."))
    _record("features.exported", feature_set, actor, slides=count, layout=layout, site=site and site.pk)
    record_sightings(actor, Case.objects.filter(pk__in=export.slides.values("image__case")))
    return export


class Pipe:
    """What a zip has written since it was last drained."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, content: bytes) -> int:
        self._held += content
        return len(content)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        content, self._held = bytes(self._held), bytearray()
        return content


def tiles_to_export(stored: StoredSlide) -> Tiling:
    """Those of today's tissue, damaged ones too."""
    slide, image = stored.row, stored.row.image
    stated, real = (
        slide.feature_set.microns,
        (image.microns_per_pixel or 0) * slide.side / slide.feature_set.size,
    )
    if stated and real and abs(real / stated - 1) > SCALE_TOLERANCE:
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


def _record(action: str, feature_set: FeatureSet, actor: User | None, **detail: object) -> None:
    audit.record(action, project=feature_set.encoder.project, actor=actor, target=feature_set, **detail)
