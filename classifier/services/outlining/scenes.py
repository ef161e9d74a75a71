"""A stored image as an outliner meets it."""

from annotations.models import Image, ImageKind
from annotations.services.tissue.masks import tissue_of
from annotations.storage import picture_of, pyramid_version
from classifier.plans.outlining import Scene


def scene_of(image: Image) -> Scene:
    tissue = tissue_of(image) if image.kind == ImageKind.HISTOLOGY else None
    key = f"{image.sha256}-p{pyramid_version(image)}"
    return Scene(key, picture_of(image), image.microns_per_pixel, tissue)
