"""What a project archive says about itself. It is a zip of this manifest, tables and files."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

from django.utils.translation import gettext as _

from oralsite.projects.models import Project
from oralsite.refusal import Refusal

ARCHIVE_VERSION = 2
TOTALS = {
    "patients": "annotations.patient",
    "cases": "annotations.case",
    "images": "annotations.image",
    "experiments": "classifier.predictor",
    "studies": "raters.study",
    "reads": "raters.read",
}
CHUNK_BYTES = 2**20
# Every field of the project but its identity, so that a setting added later travels too.
SETTINGS = [
    field.name for field in Project._meta.concrete_fields if field.name not in ("id", "name", "created_at")
]


@dataclass(frozen=True)
class Manifest:
    project: str
    settings: dict[str, Any]  # the project's own fields, such as its scale
    created_at: str
    originals: bool
    people: list[dict[str, Any]]
    rows: dict[str, int]  # by model
    members: dict[str, str]  # the SHA-256 of everything else in the zip
    version: int = ARCHIVE_VERSION

    @property
    def totals(self) -> dict[str, int]:
        return {name: self.rows.get(label, 0) for name, label in TOTALS.items()}

    def as_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        stored = dict(json.loads(content))
        if (version := stored.get("version")) not in range(1, ARCHIVE_VERSION + 1):
            raise Refusal(
                _("The archive has version %(theirs)s, but oralsite reads up to %(ours)d. Update oralsite.")
                % {"theirs": version, "ours": ARCHIVE_VERSION}
            )
        manifest = cls(**stored)
        if not all(isinstance(part, dict) for part in (manifest.settings, manifest.rows, manifest.members)):
            raise TypeError("settings, rows and members must be objects")
        if not all(isinstance(count, int) for count in manifest.rows.values()):
            raise TypeError("rows must be counts")
        return manifest


def table_member(model_label: str) -> str:
    return f"tables/{model_label}.jsonl"
