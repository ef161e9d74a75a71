from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from oralsite.files.models import StoredFile
from oralsite.files.verifying import find_faults
from oralsite.management.base import OralsiteCommand, Output, progress_bar


class Command(OralsiteCommand):
    help = "Check every stored file against the hash that it had when it was written."

    def run(self, **options: Any) -> Output:
        with progress_bar() as progress:
            found = list(find_faults(progress))
        count = StoredFile.objects.count()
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
        return Output(
            "\n".join(lines), {"files": count, "faults": [asdict(one) for one in found]}, failed=bool(found)
        )
