from uuid import uuid4

import pytest
from django.urls import reverse

from annotations.services.regions.saving import RegionChange, save_region
from tests.classifier.cohort import queue
from tests.factories import add_image, noise

DRAWN = [
    [[10.5, 8], [120, 20.25], [90, 130], [60, 60], [5, 110]],
    [[130, 10], [260, 140], [260, 10], [130, 140]],  # crosses itself, and leaves the image
    [[5, 135], [15, 135], [15, 145]],
]


@pytest.mark.parametrize(("size", "stride", "share"), [(16, 50, 80), (24, 33, 100), (32, 120, 50)])
def test_the_preview_shows_the_patches_that_training_takes(project, lead, as_user, size, stride, share):
    rule = {"size": size, "stride": stride, "share": share}
    outlines = [{"type": "Polygon", "coordinates": [[*corners, corners[0]]]} for corners in DRAWN]
    for patient, diagnosis in zip("ABCD", project.scale * 2, strict=True):
        image = add_image(project, patient=patient, diagnosis=diagnosis, pixels=noise(220, 150))
        changes = [RegionChange(uuid4(), 0, "polygon", outline) for outline in outlines]
        regions = [save_region(image=image, region_id=uuid4(), change=one, author=lead) for one in changes]

    url = reverse("api-patches", args=[image.pk])
    shown = as_user(lead).post(url, {"outlines": outlines, **rule}, content_type="application/json").json()
    samples = queue(project, samples="patches", **rule).dataset.samples

    assert [bool(corners) for corners in shown["corners"]] == [True, True, False]
    for region, corners in zip(regions, shown["corners"], strict=True):
        taken = samples.filter(region=region).values_list("x", "y", "width", "height")
        assert sorted(taken) == sorted((x, y, size, size) for x, y in corners)
