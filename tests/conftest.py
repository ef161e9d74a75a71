"""The same project and the same few people throughout."""

import os
import shutil
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client, override_settings
from django.utils import timezone

from classifier.plans.backbones import BACKBONES
from oralsite.projects.roles import Role
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project, site_named
from tests.classifier.small_networks import small_dinov2
from tests.factories import add_member, add_user
from tests.templates import Templates

pytest_plugins = ["tests.selection"]


@pytest.fixture(autouse=True, scope="session")
def _static_files_found_on_demand():
    """Or each new client would list them all. Servers that tests start still do."""
    with override_settings(WHITENOISE_AUTOREFRESH=True):
        yield


@pytest.fixture(autouse=True)
def _start_empty():
    """Files outlive a test's rows, and the next test's project may get the same id."""
    cache.clear()
    # Never through the settings, which under another DJANGO_SETTINGS_MODULE name a real installation.
    for pattern in ("files/*/", "cache/*/"):
        for folder in Path(os.environ["ORALSITE_TEST_DATA"]).glob(pattern):
            shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def lead(db):
    return add_user("lead")


@pytest.fixture
def project(lead):
    return create_project(name="Tongue", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead)


@pytest.fixture
def north(project):
    return site_named(project, "North")


@pytest.fixture
def south(project):
    return site_named(project, "South")


@pytest.fixture
def annotator(project):
    return add_member(project, "annotator", Role.ANNOTATOR)


@pytest.fixture
def rater(project):
    return add_member(project, "rater-a", Role.RATER)


@pytest.fixture
def outsider(db):
    """The lead of another project."""
    user = add_user("outsider")
    create_project(name="Elsewhere", scale=Scale(("healthy", "severe"), ("severe",)), lead=user)
    return user


@pytest.fixture
def as_user():
    def signed_in_client(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in_client


@pytest.fixture
def small_resnet(monkeypatch):
    """The real ResNet-18 on inputs of 64 px, which cost a twelfth; and the default probe's network too."""
    monkeypatch.setitem(BACKBONES, "dinov2-small", small_dinov2())
    monkeypatch.setitem(BACKBONES, "resnet18", replace(BACKBONES["resnet18"], input_size=64))


@pytest.fixture
def other(project):
    return add_member(project, "rater-b", Role.RATER)


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        ahead = timedelta()

        def advance(self, **duration):
            self.ahead += timedelta(**duration)

    clock, now = Clock(), timezone.now
    monkeypatch.setattr(timezone, "now", lambda: now() + clock.ahead)
    return clock


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def on_sqlite(run_folder):
    return Templates(run_folder / "on-sqlite")


@pytest.fixture(scope="session")
def django_db_keepdb(on_sqlite):
    """On SQLite, each process starts from a copy of the database that this run migrated."""
    if connection.vendor != "sqlite":
        return False
    shutil.copy(on_sqlite.migrated_folder() / "oralsite.sqlite3", os.environ["ORALSITE_TEST_DATA"])
    return True


@pytest.fixture(scope="session")
def django_db_modify_db_settings_xdist_suffix():
    """tests.settings has named each process's database, as a job's process expects it."""
