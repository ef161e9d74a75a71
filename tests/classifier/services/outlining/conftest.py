from uuid import uuid4

import pytest
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.services.regions.saving import RegionChange, save_region
from tests.classifier.outliners import SIZE, add_field, add_outliner, add_proposal


@pytest.fixture
def outliner(project):
    project.cutout_size = SIZE
    project.save()
    return add_outliner(project)


@pytest.fixture
def image(project):
    return add_field(project, "P1", diagnosis="severe")


@pytest.fixture
def proposal(outliner, image):
    return add_proposal(outliner, image)


@pytest.fixture
def change():
    def save(region, author, bounds=None, **state):
        region.refresh_from_db()
        now = {"geometry": to_geojson(box(*bounds)) if bounds else region.geometry, "label": region.label}
        made = RegionChange(uuid4(), region.version, region.kind, **now | state)
        return save_region(image=region.image, region_id=region.pk, change=made, author=author)

    return save
