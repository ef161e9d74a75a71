from io import BytesIO
from uuid import uuid4
from zipfile import ZipFile

from django.core.management import call_command

from annotations.geometry.repair import to_geojson
from annotations.services.exporting.exports import write_export
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.progress import no_progress
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project


def exported(project, *parts):
    content = BytesIO()
    write_export(project=project, parts=parts, site=None, target=content, progress=no_progress)
    return ZipFile(content)


def everything_in(zipped):
    return b"".join(map(zipped.read, zipped.namelist()))


def draw(image, outline, label=None, kind="polygon"):
    change = RegionChange(uuid4(), 0, kind, to_geojson(outline), label)
    return save_region(image=image, region_id=uuid4(), change=change, author=None)


def import_folder(project, folder, *options):
    call_command("import_images", project.name, str(folder), "--kind", "histology", *options)


def empty_project(lead, name="Copy", scale=("healthy", "severe")):
    return create_project(name=name, scale=Scale(scale, scale[-1:]), lead=lead)
