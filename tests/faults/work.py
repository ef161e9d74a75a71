"""What users do while things go wrong."""

from io import BytesIO
from uuid import uuid4

from PIL import Image

from tests.factories import noise

SQUARE = {"type": "Polygon", "coordinates": [[[2, 2], [20, 2], [20, 20], [2, 20], [2, 2]]]}


def save(site):
    region = str(uuid4())
    change = {"change_id": str(uuid4()), "base_version": 0, "kind": "polygon", "geometry": SQUARE}
    return region, site.api("PUT", f"images/1/regions/{region}/", json=change)


def saved(site):
    return {region["id"] for region in site.api("GET", "images/1/regions/").json()}


def picture(side=400):
    content = BytesIO()
    Image.fromarray(noise(side, side)).save(content, "png")
    return content.getvalue()


def announce(site, content):
    files = [{"name": "new.png", "size": len(content), "modified": 1}]
    return site.api("POST", "projects/1/batches/", json={"kind": "histology", "uploads": files}).json()


def send(site, batch, content, offset=0):
    return site.api("PUT", f"uploads/{batch['uploads'][0]['id']}/chunks/{offset}/", data=content)


def ended(site, job):
    return (found := site.api("GET", f"jobs/{job}/").json())["finished_at"] and found
