"""Fields to outline, and outliners and proposals as their jobs store them, without a network."""

import numpy as np
from shapely import box

from annotations.models import Label
from classifier import storage
from classifier.models import Outliner, OutlinerLabel, Proposal
from classifier.plans.outlining import Settings
from classifier.services.outlining.drafts import Draft
from classifier.services.outlining.label_meanings import are_neutral
from classifier.services.outlining.teaching import free_name
from tests.factories import add_image, add_region, noise

TISSUES = ("epithelium", "connective tissue")
SIZE = 32  # of a cutout
UPPER, LOWER = (0, 0, 160, 60), (0, 60, 160, 120)


def labels_of(project, names=TISSUES):
    return [
        Label.objects.get_or_create(project=project, name=name, defaults={"colour": "#00c48c"})[0]
        for name in names
    ]


def add_field(project, patient, **facts):
    return add_image(project, patient=patient, pixels=noise(160, 120), **facts)


def draw_tissues(image, author=None):
    return [
        add_region(image, bounds, label=label, author=author)
        for bounds, label in zip((UPPER, LOWER), labels_of(image.project), strict=True)
    ]


def layers(depth):
    """Crowded dark cells down to `depth`, over pink fibres. No two calls give the same pixels."""
    rows, columns = np.indices((224, 280))
    cells = np.where(
        ((rows % 10 - 5) ** 2 + (columns % 10 - 5) ** 2 < 10)[..., None], (60, 20, 110), (150, 90, 170)
    )
    fibres = np.where((rows % 6 < 3)[..., None], (215, 120, 165), (230, 160, 195))
    return (np.where((rows < depth)[..., None], cells, fibres) + noise(280, 224) // 16).astype(np.uint8)


def add_layered(project, patient, depth, *, drawn=False, **facts):
    image = add_image(project, patient=patient, pixels=layers(depth), **facts)
    halves = (0, 0, image.width, depth), (0, depth, image.width, image.height)
    for bounds, label in zip(halves, labels_of(project), strict=True) if drawn else ():
        add_region(image, bounds, label=label)
    return image


def add_outliner(project, names=TISSUES, *, taught_by=(), histology=True):
    """Its weights cannot be run."""
    labels = labels_of(project, names)
    outliner = Outliner.objects.create(
        project=project,
        name=free_name(project, ", ".join(names)),
        stored_settings=Settings(len(labels), histology, len(labels) == 1).as_json(),
        neutral=are_neutral(labels),
    )
    outliner.weights = storage.store_outliner(outliner, b"weights")
    outliner.save()
    OutlinerLabel.objects.bulk_create(OutlinerLabel(outliner=outliner, label=label) for label in labels)
    outliner.learnt_images.add(*taught_by)
    outliner.learnt_patients.add(*(image.case.patient_id for image in taught_by))
    return outliner


def add_taught_images(outliner, images):
    """Drawn on, and scored as if each had been held out."""
    outliner.curve_sizes = [1, 2]
    outliner.save()
    for person, image in enumerate(images):
        outlines = [add_region(image, label=label).geometry for label in outliner.labels]
        outliner.taught_images.create(
            image=image,
            person=person,
            origin="drawn",
            stored_outlines=outlines,
            stored_proposal=outlines,
            dice=[0.9 - person / 10] * len(outlines),
            curve=[0.6, 0.9 - person / 10],
        )


def add_proposal(outliner, image, certainty=0.5, *, empty=False, **facts):
    """The first label above and the second below, with cutouts along their border."""
    halves = (box(0, 0, image.width, image.height / 2), box(0, image.height / 2, image.width, image.height))
    draft = Draft([() if empty else halves[at : at + 1] for at in range(len(outliner.labels))], certainty)
    if outliner.gives_border:
        draft = draft.with_border(SIZE, image.width, image.height)
    return Proposal.objects.create(
        outliner=outliner, image=image, cutout_size=SIZE, **draft.as_stored() | facts
    )
