from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from oralsite.files.models import DERIVED, StoredFile
from oralsite.files.storage import digest
from oralsite.progress import Progress
from oralsite.steps import steps_for


@dataclass(frozen=True)
class Fault:
    file: str
    problem: Literal["changed", "missing"]


@dataclass(frozen=True)
class Misread:
    """An image whose files are whole, but which does not show what its original holds."""

    project: str
    image: int
    file: str
    advice: str
    repaired: bool


def find_misread(*, repair: bool, progress: Progress) -> list[Misread]:
    return [one for step in steps_for("reread") for one in step(repair=repair, progress=progress)]


def find_faults(progress: Progress) -> Iterator[Fault]:
    """Files that differ from the ledger, and files that a record needs and the ledger lacks."""
    entries = list(StoredFile.objects.exclude(DERIVED).values_list("name", "sha256", "size"))
    for done, (name, *recorded) in enumerate(entries):
        progress(done / len(entries), _("Reading the files"))
        try:
            with default_storage.open(name) as content:
                fault = None if list(digest(content.chunks())) == recorded else Fault(name, "changed")
        except FileNotFoundError:
            fault = Fault(name, "missing")
        # The site may be running, and have replaced or deleted it since.
        if fault and StoredFile.objects.filter(name=name, sha256=recorded[0]).exists():
            yield fault
    for needed in steps_for("verify"):
        names = set(needed()) - {""}
        yield from (
            Fault(name, "missing") for name in names - set(StoredFile.objects.values_list("name", flat=True))
        )
