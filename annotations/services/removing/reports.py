"""Blank what the reports of past imports say of an erased patient. Every other line stays."""

from functools import cache, partial
from typing import Any

from django.utils.translation import gettext as _

from annotations.models import Batch, Patient
from annotations.services.removing.traces import Traces
from oralsite.jobs.models import Job, Queue

# The keys that say whom a report's line is about. Under any other stands a sentence.
FILES = ("file", "image", "outlines", "sheet_name")
NAMES = ("patient", "case", "record")
BATCH_TEXTS = ("sheet_name", "sheet_problem", "values")


def erase_from_reports(patient: Patient) -> None:
    redactor_at = cache(partial(Redactor, patient))
    batches = list(patient.project.batches.values("pk", "site", "job", "survey", *BATCH_TEXTS))
    site_of_batch = {batch["pk"]: batch["site"] for batch in batches}
    site_of_job = {batch[role]: batch["site"] for batch in batches for role in ("job", "survey")}
    for batch in batches:
        if changed := redactor_at(batch["site"]).changes({name: batch[name] for name in BATCH_TEXTS}):
            Batch.objects.filter(pk=batch["pk"]).update(**changed)
    for job in patient.project.jobs.filter(queue=Queue.FILES).iterator(20):
        redactor = redactor_at(site_of_job.get(job.pk) or site_of_batch.get(job.payload.get("batch")))
        if changed := redactor.changes({"payload": job.payload, "result": job.result, "error": job.error}):
            Job.objects.filter(pk=job.pk).update(**changed)


class Redactor:
    def __init__(self, patient: Patient, site: int | None) -> None:
        self._patient, self._traces = patient.pk, Traces(patient, site)
        project = patient.project
        # For each kind of id, whose record it is.
        self._owners = {
            "image_id": dict(project.images.values_list("pk", "case__patient")),
            "case_id": dict(project.cases.values_list("pk", "patient")),
            "patient_id": {pk: pk for pk in project.patients.values_list("pk", flat=True)},
        }

    def changes(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: new for name, old in fields.items() if (new := self._redacted(old, name)) != old}

    def _redacted(self, value: Any, key: str) -> Any:
        match value:
            case str():
                return _("(erased)") if self._tells(value, key) else value
            case list():
                return [
                    self._line(one) if isinstance(one, dict) else self._redacted(one, key) for one in value
                ]
            case dict():
                # A key with a dot is a file's name.
                kept = (name for name in value if not self._tells(name, "file" if "." in name else ""))
                return {name: self._redacted(value[name], name) for name in kept}
        return value

    def _line(self, line: dict[str, Any]) -> dict[str, Any]:
        """A line about the patient keeps only its numbers. An id settles whom it is about; else a name."""
        ids = [of[line[key]] == self._patient for key, of in self._owners.items() if line.get(key) in of]
        subjects = {key: line[key] for key in (*FILES, *NAMES) if isinstance(line.get(key), str)}
        if any(ids or (self._tells(text, key) for key, text in subjects.items())):
            return {key: None if key in self._owners else _blanked(value) for key, value in line.items()}
        return {key: one if key in subjects else self._redacted(one, key) for key, one in line.items()}

    def _tells(self, text: str, key: str) -> bool:
        if key in FILES:
            return self._traces.is_file(text)
        return self._traces.is_name(text) if key in NAMES else self._traces.in_text(text)


def _blanked(value: Any) -> Any:
    if isinstance(value, list | dict):
        return type(value)()
    return _("(erased)") if value and isinstance(value, str) else value
