"""An installation apart from the tests' own, opened in this process so that nothing starts twice."""

import json
from contextlib import contextmanager
from io import StringIO
from uuid import uuid4
from zipfile import ZipFile

from django.conf import Settings
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection
from django.test import Client, override_settings

from tests.factories import PASSWORD, add_user

# An archive is not whole: it holds no accounts, originals, audit trail or open studies.
WHOLE_FORMS = ["data-folder", "backup"] if connection.vendor == "sqlite" else ["backup"]


def command(name, *arguments):
    output = StringIO()
    call_command(name.replace("-", "_"), *map(str, arguments), "--json", stdout=output)
    return json.loads(output.getvalue())


class Visitor:
    """Someone who has signed in with their password."""

    def __init__(self, username, password):
        self.client = Client()
        self.client.post("/sign-in/", {"login": username, "password": password})

    def get(self, address, **query):
        response = self.client.get(address, query)
        assert response.status_code == 200, address
        return response.getvalue()

    def api(self, route, **query):
        return json.loads(self.get(f"/api/{route}", **query))

    def listed(self, route):
        page = self.api(route, page_size=1000)
        assert page["next"] is None
        return page["results"]


@contextmanager
def empty_installation(folder):
    (folder / "locks").mkdir()
    own = {
        "DATA_DIR": folder,
        "MEDIA_ROOT": folder / "files",
        "CACHE_DIR": folder / "cache",
        # Stored passwords were not hashed in the tests' cheap way.
        "PASSWORD_HASHERS": Settings("oralsite.settings").PASSWORD_HASHERS,
    }
    with override_settings(**own), _new_database(folder) as name:
        usual = connection.settings_dict["NAME"]
        _connect_to(name)
        try:
            yield
        finally:
            _connect_to(usual)


@contextmanager
def _new_database(folder):
    if connection.vendor == "sqlite":
        yield folder / "oralsite.sqlite3"
        return
    name = f"release_{uuid4().hex}"
    connection.cursor().execute(f"CREATE DATABASE {name}")
    try:
        yield name
    finally:
        connection.cursor().execute(f"DROP DATABASE {name}")


def _connect_to(name):
    connection.close()
    connection.settings_dict["NAME"] = name
    ContentType.objects.clear_cache()
    cache.clear()


def _number_rows_apart():
    """Each table gets a range of ids of its own, so that an id that an import left as it was finds no row."""
    with connection.cursor() as cursor:
        for place, numbered in enumerate(connection.introspection.sequence_list(), start=1):
            table, start = numbered["table"], 1000 * place
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, start])
            else:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, start])


class Opened:
    """An empty installation, after one form of a release's project was opened in it."""

    def __init__(self, release, form, folder):
        self.release, self.form = release, form
        password = release.password
        if form == "data-folder":
            with ZipFile(release.path("data-folder.zip")) as zipped:
                zipped.extractall(folder)
        elif form == "backup":
            command("restore", release.path("backup.zip"))
        else:
            command("verify")  # any command makes the tables
            _number_rows_apart()
            add_user(release.lead)
            password = PASSWORD
            command("import-archive", release.path("archive.zip"), "--lead", release.lead)
        self.row_counts = command("backup", folder / "again.zip")["rows"]
        self.lead = Visitor(release.lead, password)
        [self.project] = self.lead.listed("projects/")

    def listed(self, records):
        return self.lead.listed(f"projects/{self.project['id']}/{records}/")

    def ids(self, records, table, key):
        """The id that each stored row has here, found by a field that names it."""
        here = {row[key]: row["id"] for row in self.listed(records)}
        return {row["id"]: here.get(row[key]) for row in self.release.rows(table)}

    def id_of(self, records, stored):
        [found] = [row["id"] for row in self.listed(records) if row["name"] == stored["name"]]
        return found
