"""The files that a release stored, read without any of oralsite's code."""

import csv
import json
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from zipfile import ZipFile

from tests.shared_data import DATA, absent


def sheet_rows(content):
    return list(csv.DictReader(StringIO(content.decode("utf-8-sig"))))


@dataclass(frozen=True)
class Release:
    """A folder of shared/releases. Its data folder, backup and archive hold the same project."""

    commit: str
    password: str = "release-fixture"
    lead: str = "lead-a"

    def __str__(self):
        return self.commit

    def path(self, name):
        path = DATA.parent / "releases" / self.commit / name
        if not path.exists():
            absent(f"shared/releases/{self.commit}/{name}")
        return path

    def member(self, file, name):
        with ZipFile(self.path(file)) as zipped:
            return zipped.read(name)

    def rows(self, table, **wanted):
        """A table of the backup, with its times written as the API writes them."""
        lines = self.member("backup.zip", f"tables/{table}.jsonl").replace(b'+00:00"', b'Z"').splitlines()
        return [row for row in map(json.loads, lines) if wanted.items() <= row.items()]

    def by_id(self, table):
        return {row["id"]: row for row in self.rows(table)}

    def row_counts(self, form):
        manifest = "oralsite-archive.json" if form == "archive" else "manifest.json"
        return json.loads(self.member("archive.zip" if form == "archive" else "backup.zip", manifest))["rows"]

    def original(self, image):
        [file] = self.rows("annotations.imagefile", image_id=image["id"])
        return self.member("backup.zip", f"files/{file['stored_as']}")

    @cached_property
    def answers(self):
        return json.loads(self.path("answers.json").read_text())

    @cached_property
    def ratings(self):
        return sheet_rows(self.path("ratings.csv").read_bytes())

    @cached_property
    def project(self):
        [project] = self.rows("projects.project")
        return project

    @cached_property
    def experiments(self):
        """By recipe."""
        stored = self.by_id("classifier.experiment")
        return {recipe: stored[answer["id"]] for recipe, answer in self.answers["experiments"].items()}

    @cached_property
    def closed_study(self):
        return self.by_id("raters.study")[self.answers["closed_study"]]


RELEASES = [Release("505665f")]
RECIPES = ["probe", "texture", "mlp", "finetune"]
