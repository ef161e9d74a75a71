import io
import json

import numpy as np
import pytest
import tifffile
from django.core.management import call_command

from annotations import storage
from annotations.models import Image
from tests.annotations.imaging.pictures import as_picture, scene
from tests.factories import add_image
from tests.raters.studies import add_model

PIXELS = scene(1)


@pytest.fixture
def stored_before(project, tmp_path):
    def store(name, shown, **options):
        """A TIFF of PIXELS, which the first release showed as `shown`."""
        image, original, pyramid = (
            add_image(project, diagnosis="severe", pixels=PIXELS),
            tmp_path / name,
            tmp_path / "old.tif",
        )
        tifffile.imwrite(original, PIXELS, **options)
        as_picture(shown, pyramid)
        image.files.update(name=name, stored_as=storage.store(f"projects/{project.pk}/{name}", original))
        image.name, image.pyramid = name, storage.store(f"projects/{project.pk}/{name}.v2.tif", pyramid)
        image.save()
        return image

    return store


def verify(*flags):
    output = io.StringIO()
    try:
        call_command("verify", "--json", *flags, stdout=output)
    except SystemExit:
        return False, json.loads(output.getvalue())["misread"]
    return True, json.loads(output.getvalue())["misread"]


def shown(image):
    return storage.picture_of(Image.objects.get(pk=image.pk)).read(0, 0, 320, 240, (320, 240))


def test_a_black_picture_is_reported_and_repaired_from_its_original(stored_before, project):
    black = stored_before("black.tif", 0 * PIXELS, tile=(64, 64), compression="zstd")
    passed, [found] = verify()
    assert (passed, found["image"], found["repaired"]) == (False, black.pk, False)
    assert not shown(black).any()
    assert verify("--repair")[0]
    assert np.array_equal(shown(black), PIXELS)
    assert verify() == (True, [])
    assert any(Image.objects.get(pk=black.pk).fingerprint.waves)
    assert project.audit_entries.filter(action="image.repaired").count() == 1


@pytest.mark.parametrize("options", [{}, {"compression": "zstd"}])
def test_a_picture_that_was_read_rightly_is_not_reported(options, stored_before):
    stored_before("right.tif", PIXELS, **options)
    assert verify() == (True, [])


def test_a_frozen_picture_stays_as_it_is_and_is_reported_until_its_case_is_excluded(stored_before, project):
    black = stored_before("black.tif", 0 * PIXELS, tile=(64, 64), compression="zstd")
    add_model(project, {black.case: 0.9}, trained_on=[black.case])
    passed, [found] = verify("--repair")
    assert not passed
    assert "Exclude its case" in found["advice"]
    project.cases.update(exclusion_reason="Black")
    assert verify("--repair") == (True, [])
    assert not shown(black).any()


def test_a_raw_files_thumbnail_is_reported(stored_before):
    stored_before("a.nef", PIXELS)
    passed, [found] = verify("--repair")
    assert not passed
    assert "raw file (NEF)" in found["advice"]
