"""Features in the store without a network. Each tile's are its row, its column and the image's id."""

import numpy as np
from django.utils import timezone

from annotations.services.tissue.masks import tissue_of
from classifier.engine.bags import Block
from classifier.engine.slide.blocks import Embedded, by_block
from classifier.plans.tiling import Tiling
from classifier.services.features.encoders import Encoding
from classifier.services.features.stored import StoredSlide


def store_features(image, side=32, size=32, damaged=0):
    """Of all its tissue. The first `damaged` tiles of each block could not be read."""
    encoder, _ = image.project.encoders.get_or_create(
        backbone="resnet18",
        pooling="last",
        own_pooling=True,
        views=1,
        width=3,
        defaults={"initial_weights": {"sha256": "abc"}, "loaded_at": timezone.now()},
    )
    stored = StoredSlide.open(encoder, Encoding("resnet18", "auto", 1, size, 0), image, side)
    for square, places in by_block(Tiling(side, tissue_of(image).tiles(side)).places).items():
        features = np.column_stack([places, np.full(len(places), image.pk % 1000)]).astype(np.float16)
        stored.write(Embedded(square, Block(places[damaged:], features[damaged:]), places[:damaged]))
    return image.features.select_related("image").get(pk=stored.row.pk)
