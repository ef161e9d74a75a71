"""One zip of a project's or a site's tables, outlines and pictures, for other tools."""

import zipfile
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.db.models import Prefetch
from django.utils.translation import gettext as _

from annotations.formats.writers.aperio import write_aperio
from annotations.formats.writers.coco import CocoWriter
from annotations.formats.writers.drawing import UNLABELLED, Drawing, Mark
from annotations.formats.writers.masks import write_masks
from annotations.formats.writers.qupath import write_qupath
from annotations.geometry.repair import from_geojson
from annotations.models import FollowUp, Image, Part, Region, RegionKind
from annotations.services.exporting.pictures import picture_suffix, write_picture
from annotations.services.exporting.tables import (
    REGION_COLUMNS,
    case_table,
    image_table,
    patient_table,
    region_row,
)
from annotations.services.follow_up.tables import follow_up_table
from annotations.services.outlines.picture_keys import picture_key
from annotations.sheets import file_names
from annotations.sheets.safe_names import UniqueNames, exported_stems, safe_name
from annotations.sheets.writer import Cell, Rows, write_csv, write_xlsx
from oralsite.progress import Progress
from oralsite.projects.models import Project, Site

IMAGES_AT_ONCE = 100


def write_bundle(
    project: Project, site: Site | None, parts: Collection[str], target: IO[bytes], progress: Progress
) -> dict[str, int]:
    patients = (site or project).patients.select_related("site").order_by("site", "pseudonym")
    cases = project.cases.filter(patient__in=patients).select_related("patient__site").order_by("pk")
    present = Prefetch("regions", Region.objects.present().select_related("label", "author"), "present")
    images = project.images.filter(case__patient__in=patients).select_related("case__patient__site")
    names = dict(images.values_list("pk", "name"))
    stems, total = dict(zip(names, exported_stems([*names.values()]), strict=True)), len(names)

    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as zipped:
        bundle = Bundle(zipped, parts, list(project.labels.values_list("name", flat=True)))
        for done, image in enumerate(images.prefetch_related(present).iterator(IMAGES_AT_ONCE)):
            counts = {"number": done + 1, "total": total}
            progress(0.9 * done / max(total, done + 1), _("Image %(number)d of %(total)d") % counts)
            # Taken off the image, so that the shapes of only a few images are in memory at once.
            regions = vars(image).pop("present")
            if image.pk in stems:  # or else it arrived after the export began
                bundle.add(image, stems[image.pk], regions)
        progress(0.9, _("Writing the tables"))
        dates = Part.DATES in parts
        tables = {
            "images": image_table(bundle.images, bundle.files, dates=dates),
            "patients": patient_table(patients, dates=dates),
            "cases": case_table(list(cases), dates=dates),
            "regions": [REGION_COLUMNS, *bundle.region_rows],
        }
        if (follow_ups := FollowUp.objects.filter(case__in=cases).as_of()).exists():
            tables["follow_up"] = follow_up_table(follow_ups, dates=dates)
        bundle.finish(tables)
    return {name: len(rows) - 1 for name, rows in tables.items()}


class Bundle:
    def __init__(self, zipped: zipfile.ZipFile, parts: Collection[str], labels: list[str]) -> None:
        self.zip, self.parts = zipped, parts
        self.images: list[Image] = []
        self.files: dict[int, str] = {}
        self.region_rows: list[list[Cell]] = []
        self._mask_rows: list[list[Cell]] = [["mask", "file", "label", "kind", "downsample"]]
        self._coco = CocoWriter(labels)
        self._label_names = UniqueNames()
        self._mask_folders: dict[str, str] = {}

    def add(self, image: Image, stem: str, regions: list[Region]) -> None:
        with_picture = Part.IMAGES in self.parts
        suffix = image.name.removeprefix(file_names.stem(image.name))
        file = stem + (picture_suffix(image) if with_picture else suffix)
        self.images.append(image)
        self.files[image.pk] = file
        self.region_rows += [region_row(region, image, file) for region in regions]
        if with_picture:
            with TemporaryDirectory() as scratch:
                self.zip.write(write_picture(image, Path(scratch)), f"images/{file}", zipfile.ZIP_STORED)
        # An exported picture is the scanned area alone, so beside it no tool sees an offset.
        origin = (0, 0) if with_picture else (image.origin_x, image.origin_y)
        marks = list(map(_mark, regions))
        size, key = (image.width, image.height), picture_key(image)
        self._add_outlines(Drawing(file, *size, marks, image.microns_per_pixel, origin, key), stem)

    def finish(self, tables: dict[str, Rows]) -> None:
        if Part.COCO in self.parts:
            self.zip.writestr("coco.json", self._coco.as_bytes())
        if Part.MASKS in self.parts:
            self.zip.writestr("masks/masks.csv", write_csv(self._mask_rows))
        if Part.XLSX in self.parts:
            self.zip.writestr("tables.xlsx", write_xlsx(tables))
        if Part.CSV in self.parts:
            for name, rows in tables.items():
                self.zip.writestr(f"tables/{name}.csv", write_csv(rows))

    def _add_outlines(self, drawing: Drawing, stem: str) -> None:
        if Part.COCO in self.parts:
            self._coco.add(drawing)
        if Part.QUPATH in self.parts and drawing.marks:
            self.zip.writestr(f"qupath/{stem}.geojson", write_qupath(drawing))
        if Part.APERIO in self.parts and drawing.marks:
            self.zip.writestr(f"aperio/{stem}.xml", write_aperio(drawing))
        for mask in write_masks(drawing) if Part.MASKS in self.parts else ():
            if mask.label not in self._mask_folders:
                self._mask_folders[mask.label] = self._label_names.claim(safe_name(mask.label or UNLABELLED))
            kind = (RegionKind.CUTOUT if mask.cutout else RegionKind.POLYGON).value
            name = f"{kind}s/{self._mask_folders[mask.label]}/{stem}.png"
            self.zip.writestr(f"masks/{name}", mask.png)
            self._mask_rows.append([name, drawing.file, mask.label, kind, mask.downsample])


def _mark(region: Region) -> Mark:
    outline, cutout = from_geojson(region.geometry), region.kind == RegionKind.CUTOUT
    if region.label:
        return Mark(str(region.pk), outline, region.label.name, region.label.colour, cutout, region.origin)
    return Mark(str(region.pk), outline, cutout=cutout, origin=region.origin)
