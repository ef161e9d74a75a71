"""The demo's patients, images and regions. Every picture is drawn by `annotations.imaging.synthetic`."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import NAMESPACE_OID, uuid5

import numpy as np
import pyvips
from django.utils.translation import gettext as _
from numpy.typing import NDArray
from shapely import Polygon

from annotations.geometry.border_cutouts import Row, Side, border_cutouts
from annotations.geometry.repair import to_geojson
from annotations.imaging.synthetic.epithelium import draw_epithelium
from annotations.imaging.synthetic.mouth import draw_mouth
from annotations.models import Image, ImageKind, RegionKind
from annotations.services.importing.entry import Entry
from annotations.services.importing.run import import_picture
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.demo import HISTOLOGY
from oralsite.progress import Progress
from oralsite.projects.models import Project, User

STAINS = {"North Hospital": -0.5, "South Clinic": 0.6}
SECTIONS = 40
PHOTOGRAPHS = 16
CUTOUT_SPACING = 110


@dataclass(frozen=True)
class Drawn:
    kind: str
    outline: Polygon
    label: str = ""


def severity_of(pseudonym: str) -> float:
    """How abnormal a demo patient's picture is, from 0 to 1. Simulated raters see it through noise."""
    return float(np.random.default_rng(list(pseudonym.encode())).uniform(0.05, 0.95))


def add_demo_cases(project: Project, progress: Progress) -> None:
    count, add = (SECTIONS, _add_section) if project.name == HISTOLOGY else (PHOTOGRAPHS, _add_photograph)
    for number in range(1, count + 1):
        progress(
            number / count, _("Drawing picture %(number)d of %(total)d") % {"number": number, "total": count}
        )
        site = list(STAINS)[number % len(STAINS)]
        add(project, number, site, f"{site[0]}-{number:03}")


def _add_section(project: Project, number: int, site: str, pseudonym: str) -> None:
    severity = severity_of(pseudonym)
    section = draw_epithelium(number, severity, STAINS[site])
    height, width = section.pixels.shape[:2]
    # The border runs from left to right, under the epithelium.
    row = border_cutouts(section.border, Side.LEFT, Row(project.cutout_size, CUTOUT_SPACING), width, height)
    regions = [Drawn(RegionKind.CUTOUT, cutout) for cutout in row]
    entry = Entry(f"section-{number:03}.jpg", pseudonym, f"B{number:03}", project.scale[severity > 0.5], site)
    _store(project, ImageKind.HISTOLOGY, entry, section.pixels, regions)


def _add_photograph(project: Project, number: int, site: str, pseudonym: str) -> None:
    photograph = draw_mouth(number, severity_of(pseudonym))
    normal, suspicious = project.scale
    regions = [
        Drawn(RegionKind.POLYGON, Polygon(photograph.lesion), suspicious),
        Drawn(RegionKind.POLYGON, Polygon(photograph.normal), normal),
    ]
    entry = Entry(f"mouth-{number:03}.jpg", pseudonym, f"V{number:03}", suspicious, site)
    _store(project, ImageKind.PHOTOGRAPH, entry, photograph.pixels, regions)


def _store(
    project: Project, kind: str, entry: Entry, pixels: NDArray[np.uint8], regions: list[Drawn]
) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, entry.file)
        pyvips.Image.new_from_array(pixels).jpegsave(str(path), Q=92)
        # One import without a date stands for them all, and keeps the list of imports empty.
        source, _added = project.imports.get_or_create(at=None)
        import_picture(replace(entry, row=1), path, kind=kind, source=source)
    image = Image.objects.get(project=project, name=entry.file)
    author = User.objects.get(username="demo-annotator")
    for index, drawn in enumerate(regions):
        region_id = uuid5(NAMESPACE_OID, f"{image.pk}/{image.sha256}/{index}")
        label = project.labels.filter(name=drawn.label).first()
        change = RegionChange(region_id, 0, drawn.kind, to_geojson(drawn.outline), label)
        save_region(image=image, region_id=region_id, change=change, author=author)
