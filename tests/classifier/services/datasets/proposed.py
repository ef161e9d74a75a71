"""Regions that an outliner proposed, without running one."""

from uuid import uuid4

import numpy as np
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.services.regions.saving import RegionChange, save_region
from classifier import storage
from classifier.engine.outliner import weights
from classifier.plans.outlining import Settings
from tests.classifier.cohort import SIDE
from tests.factories import add_region

WHOLE = (0, 0, SIDE, SIDE)
REGIONS = {"recipe": "texture", "samples": "regions"}


def label(project, name="Lesion"):
    return project.labels.get_or_create(name=name, defaults={"colour": "#000000"})[0]


def outliner_of(project, *teachers, labels=("Lesion",), neutral=False, histology=True):
    """`teachers` are patients' pseudonyms."""
    outliner = project.outliners.create(
        name=f"Outliner {project.outliners.count() + 1}",
        stored_settings=Settings(len(labels), histology, background=True).as_json(),
        neutral=neutral,
    )
    arrays = {name: np.full(shape, outliner.pk) for name, shape in weights._shapes(outliner.settings).items()}
    outliner.weights = storage.store_outliner(outliner, weights.pack(arrays))
    outliner.save()
    for name in labels:
        outliner.label_links.create(label=label(project, name))
    outliner.learnt_patients.set(project.patients.filter(pseudonym__in=teachers))
    outliner.learnt_images.set(project.images.filter(case__patient__pseudonym__in=teachers))
    return outliner


def accept_on(image, outliner, *, origin="unseen", kind="polygon", on_drawing=False):
    its_label = outliner.labels[0] if kind == "polygon" else None
    change = RegionChange(uuid4(), 0, kind, to_geojson(box(*WHOLE)), its_label, origin=origin)
    region = save_region(image=image, region_id=uuid4(), change=change, author=None)
    stored = {"polygons": [[] for _ in outliner.labels], "certainty": 1, "cutout_size": SIDE, "state": origin}
    outliner.proposals.create(image=image, on_drawing=on_drawing, **stored).regions.add(region)


def outline_all(outliner):
    """Its teachers' images are drawn on, and the others get its proposals."""
    for image in outliner.project.images.filter(regions=None):
        if image in outliner.learnt_images.all():
            add_region(image, WHOLE, label=outliner.labels[0])
        else:
            accept_on(image, outliner)
    return outliner


def names(project, patients):
    return set(project.patients.filter(pk__in=patients).values_list("pseudonym", flat=True))
