"""Imports as the command line makes them, and a plain view of the records to compare."""

import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.core.management import call_command
from PIL import Image as Pillow

from annotations.models import Case, Image, Patient
from annotations.services.importing.contents import sort_files
from annotations.services.importing.planning.plan import Delivery
from annotations.services.importing.planning.rows import Statements
from annotations.services.importing.run import carry_out, new_import
from annotations.services.records.editing import edit_record
from annotations.services.records.writing import value_of
from oralsite.progress import no_progress


def write_pictures(folder, pictures):
    """Each name gets the picture of its number."""
    for name, number in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(number).integers(0, 256, (24, 32, 3), dtype=np.uint8)
        Pillow.fromarray(pixels).save(folder / name)


def command(*words):
    output = io.StringIO()
    call_command(*words, "--json", stdout=output)
    return json.loads(output.getvalue())


def import_images(project, sheet=None, pictures=None, *flags):
    with TemporaryDirectory() as scratch:
        words, folder = [], Path(scratch, "pictures")
        if pictures:
            write_pictures(folder, pictures)
            words += [folder, "--kind=histology"]
        if sheet:
            Path(scratch, "sheet.csv").write_text(sheet)
            words += ["--sheet", Path(scratch, "sheet.csv")]
        return command("import_images", project.name, *words, *flags)


def import_entries(project, entries, files, actor=None, site=None):
    """Returns the report."""
    delivery = Delivery(project, sort_files(files, no_progress).digests, Statements(entries), site)
    source = new_import(project, actor, site)
    return carry_out(delivery, files, kind="histology", source=source, progress=no_progress).report


def by_hand(record, actor, **wanted):
    record = type(record).objects.get(pk=record.pk)
    seen = {name: value_of(record, name) for name in wanted}
    edit_record(record=record, seen=seen, wanted=wanted, actor=actor)


def differences(lines):
    return [(line["field"], line["old"], line["new"]) for line in lines]


def filed():
    """Each case, as its site, patient, code and diagnosis, and then its images."""
    return sorted(
        (
            case.patient.site.name,
            case.patient.pseudonym,
            case.code,
            case.reference,
            *sorted(one.name for one in case.images.all()),
        )
        for case in Case.objects.select_related("patient__site").prefetch_related("images")
    )


def records():
    """By kind and id, each record's path and its values, named as in a sheet."""
    found = {}
    for one in Patient.objects.select_related("site"):
        values = {name: getattr(one, name) for name in ("age", "sex")}
        found["patient", one.pk] = (one.site.name, one.pseudonym), values
    for one in Case.objects.all():
        values = {"diagnosis": one.reference, "reference_source": one.reference_source, "colour": one.colour}
        values["extra.note"] = one.extra.get("note", "")
        found["case", one.pk] = (*found["patient", one.patient_id][0], one.code), values
    for one in Image.objects.all():
        values = {
            "kind": one.kind,
            "sha256": one.sha256,
            "diagnosis": found["case", one.case_id][1]["diagnosis"],
        }
        found["image", one.pk] = (*found["case", one.case_id][0], one.name), values
    return found
