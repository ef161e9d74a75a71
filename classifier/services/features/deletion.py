"""Remove features. They can be made again, but they describe a patient's tissue."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from annotations.models import Image
from classifier.models import SlideFeatures
from oralsite.deleting import delete_folder


def delete_features_of(images: Sequence[Image]) -> None:
    """Their rows go with the images. A worker that then finds its row gone removes what it wrote."""
    embedded = set(SlideFeatures.objects.filter(image__in=images).values_list("image", flat=True))
    for folder in (SlideFeatures.folder_of(image) for image in images if image.pk in embedded):
        delete_folder(folder)
        # Until then, a worker still finds its row, and may add a block.
        transaction.on_commit(partial(delete_folder, folder))
