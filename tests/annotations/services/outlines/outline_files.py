"""Small outline files, and the doors that they come in by."""

import io
import json
import zipfile

from django.core.management import call_command
from django.urls import reverse

from annotations.geometry.repair import from_geojson
from annotations.models import Region
from annotations.services.importing.uploads import open_batch, receive_chunk
from tests.factories import add_image, run_jobs


def square(low, high):
    return [[low, low], [high, low], [high, high], [low, high]]


def feature(name, *rings):
    geometry = {"type": "Polygon", "coordinates": rings}
    return {"type": "Feature", "geometry": geometry, "properties": {"classification": {"name": name}}}


def labelme(width, height, points):
    return {
        "imagePath": "C:\\x\\a.png",
        "imageWidth": width,
        "imageHeight": height,
        "shapes": [{"points": points}],
    }


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=output)
    return json.loads(output.getvalue())


def outlines():
    return [from_geojson(region.geometry) for region in Region.objects.present()]


def upload(project, user, files):
    batch = open_batch(
        project=project, kind="histology", sizes={n: len(d) for n, d in files.items()}, actor=user
    )
    for row in batch.uploads.all():
        receive_chunk(upload=row, offset=0, chunk=files[row.name])
    run_jobs()
    return reverse("outlines-batch", args=[batch.pk])


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def coco(boxes, size=(64, 48)):
    """`boxes` lists each picture's x, y, width and height."""
    images = [
        {"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(boxes)
    ]
    drawn = [{"image_id": n, "bbox": box} for n, name in enumerate(boxes) for box in boxes[name]]
    return {"images": images, "annotations": drawn}


def picture(image_name, project, **facts):
    """`add_image` writes a file of the name, so one with folders is given afterwards."""
    image = add_image(project, **facts)
    image.name = image_name
    image.save()
    return image


def placed():
    regions = Region.objects.present().select_related("image", "label")
    return sorted(
        (one.image.name, str(one.label or ""), *(round(n, 3) for n in from_geojson(one.geometry).bounds))
        for one in regions
    )
