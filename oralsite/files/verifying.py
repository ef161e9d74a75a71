from collections.abc import Iterator
from dataclasses import dataclass

from django.core.files.storage import default_storage

from oralsite.files.models import StoredFile
from oralsite.files.storage import digest
from oralsite.progress import Progress
from oralsite.steps import steps_for


@dataclass(frozen=True)
class Fault:
    file: str
    problem: str


def faults(progress: Progress) -> Iterator[Fault]:
    """Files that differ from the ledger, and files that a record needs and the ledger lacks."""
    entries = list(StoredFile.objects.values_list("name", "sha256", "size"))
    for done, (name, *recorded) in enumerate(entries):
        progress(done / len(entries), "Reading the files")
        try:
            with default_storage.open(name) as content:
                problem = "" if list(digest(content.chunks())) == recorded else "changed"
        except FileNotFoundError:
            problem = "missing"
        # The site may be running, and have replaced or deleted it since.
        if problem and StoredFile.objects.filter(name=name, sha256=recorded[0]).exists():
            yield Fault(name, problem)
    for needed in steps_for("verify"):
        names = set(needed()) - {""}
        yield from (
            Fault(name, "missing") for name in names - set(StoredFile.objects.values_list("name", flat=True))
        )
