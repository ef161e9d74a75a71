"""Make test data through the same services that users reach."""

import itertools
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
from PIL import Image as Pillow
from rest_framework.test import APIClient
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.services.importing.entry import Entry
from annotations.services.importing.run import import_picture, new_import
from annotations.services.records.editing import add_case, add_patient
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.jobs.models import Job, Status
from oralsite.jobs.perform import perform
from oralsite.jobs.services import claim
from oralsite.projects.models import User
from oralsite.projects.services.members import set_member
from oralsite.projects.services.tokens import issue_token

PASSWORD = "correct horse battery"
_serial = itertools.count()


def add_user(username):
    return User.objects.create_user(username, password=PASSWORD, name=username.replace("-", " ").title())


def add_member(project, username, *roles, site=None):
    user = add_user(username)
    set_member(project=project, user=user, roles=roles, site=site, actor=None)
    return user


def with_token(user, days=1):
    client = APIClient(enforce_csrf_checks=True)
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(user=user, name='Script', days=days)}")
    return client


def noise(width=64, height=48):
    """Pixels that no other call returns."""
    return np.random.default_rng(next(_serial)).integers(0, 256, (height, width, 3), dtype=np.uint8)


def add_image(project, *, patient="P1", case=None, diagnosis="", site="North", name=None, pixels=None):
    name = name or f"image-{next(_serial)}.png"
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        Pillow.fromarray(noise() if pixels is None else pixels).save(path)
        entry = Entry(name, patient, case or Path(name).stem, diagnosis, site, row=2)
        report = import_picture(entry, path, kind="histology", source=new_import(project, None))
    assert report["added"] == 1, report
    return project.images.latest("pk")


def add_empty_case(site, pseudonym, code):
    patient = add_patient(
        project=site.project, values={"site_id": site.pk, "pseudonym": pseudonym}, actor=None
    )
    return add_case(patient=patient, values={"code": code}, actor=None)


def add_region(image, bounds=(4, 4, 20, 20), *, kind="polygon", label=None, author=None):
    change = RegionChange(uuid4(), 0, kind, to_geojson(box(*bounds)), label)
    return save_region(image=image, region_id=uuid4(), change=change, author=author)


def run_jobs():
    """Do all queued work in this process. tests/oralsite/jobs covers the supervisor around it."""
    while job := Job.objects.filter(status=Status.QUEUED).first():
        perform(claim(job.pk))
