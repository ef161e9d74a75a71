"""Discard the uploads that may hold an erased patient. Their reports stay."""

from pathlib import Path

from django.db.models import Sum

from annotations.models import Batch, Patient
from annotations.services.importing import uploads
from annotations.services.outlines.outline_jobs import is_ready
from annotations.services.outlines.plan import plan_outlines
from annotations.services.removing.traces import Traces
from oralsite.refusal import Refusal

# Larger uploads are discarded unread, since the erasure would wait for them.
MOST_BYTES_READ = 20 * 10**6


def erase_uploads(patient: Patient) -> None:
    """At every site, since patients move.

    No search can clear a picture or a sheet: it may be a new one of the patient, or use a former pseudonym.
    """
    for batch in patient.project.batches.all():
        size = batch.uploads.aggregate(size=Sum("size"))["size"]
        if size is None or size > MOST_BYTES_READ or not _outlines_of_others(batch, patient):
            uploads.discard(batch)


def _outlines_of_others(batch: Batch, patient: Patient) -> bool:
    if not is_ready(batch) or batch.sheet_name:
        return False
    try:
        with uploads.staged(batch) as files:
            plan = plan_outlines(files, patient.project.images.all())
            if any(file.problem or file.unplaced for file in plan.files):
                return False
            cases = {match.image.case_id for match in plan.matches if match.image}
            if cases.intersection(patient.cases.values_list("pk", flat=True)):
                return False
            traces = Traces(patient)
            return not any(traces.is_file(name) or traces.in_text(_text(files[name])) for name in files)
    except Refusal:
        return False


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="ignore")
