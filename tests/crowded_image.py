"""An image as crowded as a nucleus-by-nucleus annotation."""

from uuid import uuid4

import numpy as np

from annotations.models import Region

COLUMNS, ROWS, LONG_OUTLINE = 60, 50, 5000


def wavy_ring(x, y, radius, corners):
    turns = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    radii = radius * (1 + 0.1 * np.cos(7 * turns))
    ring = np.column_stack([x + radii * np.cos(turns), y + radii * np.sin(turns)]).round(2).tolist()
    return {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}


def crowd(image):
    """A grid of 3,000 polygons of 24 corners, and in the middle one of 5,000, which is returned."""
    across, down = image.width / COLUMNS, image.height / ROWS
    outlines = [
        wavy_ring((column + 0.5) * across, (row + 0.5) * down, min(across, down) / 4, 24)
        for column in range(COLUMNS)
        for row in range(ROWS)
    ]
    outlines.append(wavy_ring(image.width / 2, image.height / 2, image.height / 4, LONG_OUTLINE))
    labels = list(image.project.labels.all())
    regions = [
        Region(
            id=uuid4(),
            image=image,
            kind="polygon",
            version=1,
            geometry=outline,
            label=labels[n % len(labels)],
        )
        for n, outline in enumerate(outlines)
    ]
    return Region.objects.bulk_create(regions)[-1]
