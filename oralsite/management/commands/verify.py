from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from oralsite.files.models import DERIVED, StoredFile
from oralsite.files.verifying import find_faults, find_misread
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.progress import part_of


class Command(OralsiteCommand):
    help = "Check every stored file against the hash that it had when it was written."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--repair", action="store_true", help="mend the pictures that an earlier release misread"
        )

    def run(self, **options: Any) -> Output:
        with progress_bar() as progress:
            found = list(find_faults(part_of(progress, 0, 0.8)))
            misread = find_misread(repair=options["repair"], progress=part_of(progress, 0.8, 1))
        count = StoredFile.objects.exclude(DERIVED).count()
        wording = {"changed": _("Changed: %(file)s"), "missing": _("Missing: %(file)s")}
        lines = [wording[one.problem] % {"file": one.file} for one in found]
        if found:
            summary = ngettext(
                "%(faulty)s of %(count)s files is faulty. A backup holds it under files/.",
                "%(faulty)s of %(count)s files are faulty. A backup holds each under files/.",
                len(found),
            )
        else:
            summary = ngettext("%(count)s file is whole.", "All %(count)s files are whole.", count)
        lines.append(summary % {"faulty": f"{len(found):,}", "count": f"{count:,}"})
        line = _("Misread: %(file)s, image %(image)d of “%(project)s”. %(advice)s")
        lines += [line % asdict(one) for one in misread]
        return Output(
            "\n".join(lines),
            {"files": count, "faults": [*map(asdict, found)], "misread": [*map(asdict, misread)]},
            failed=bool(found) or not all(one.repaired for one in misread),
        )
