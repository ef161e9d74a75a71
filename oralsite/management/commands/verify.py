from dataclasses import asdict
from typing import Any

from oralsite.files.models import StoredFile
from oralsite.files.verifying import faults
from oralsite.management.base import OralsiteCommand, Output, progress_bar


class Command(OralsiteCommand):
    help = "Check every stored file against the hash that it had when it was written."

    def run(self, **options: Any) -> Output:
        with progress_bar() as progress:
            found = list(faults(progress))
        count = StoredFile.objects.count()
        lines = [f"{one.problem.capitalize()}: {one.file}" for one in found]
        lines.append(
            f"{len(found):,} of {count:,} files are faulty. A backup holds each under files/."
            if found
            else f"All {count:,} files are whole."
        )
        return Output(
            "\n".join(lines), {"files": count, "faults": [asdict(one) for one in found]}, failed=bool(found)
        )
