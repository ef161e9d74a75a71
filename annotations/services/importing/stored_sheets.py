"""A batch's sheet, kept as it was read, so that the preview opens no upload."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotations.models import Batch
from annotations.services.importing import uploads
from annotations.sheets.encodings import UnknownEncoding, previews
from annotations.sheets.reader import read_sheet
from annotations.sheets.table import Sheet
from oralsite.refusal import Refusal

# Gives each byte a letter, so that JSON can hold a file that may have to be read in another encoding.
BYTES = "latin-1"


def keep_sheet(batch: Batch, name: str, path: Path, encoding: str = "") -> None:
    """Sets the batch's `sheet_name` and `sheet_problem`, which the caller saves."""
    batch.sheet_name, batch.sheet_problem = name, ""
    default_storage.delete(uploads.stored_sheet(batch))
    try:
        sheet = read_sheet(path, encoding=encoding)
    except Refusal as refusal:
        batch.sheet_problem, stored = str(refusal), {}
        has_choice = bool(encoding) or isinstance(refusal, UnknownEncoding)
    else:
        stored, has_choice = sheet.as_json(), bool(sheet.encoding)
        batch.columns = {
            field: column for field, column in batch.columns.items() if column in ("", *sheet.columns)
        }
        batch.save(update_fields=["columns"])
    if has_choice:
        stored["original"] = path.read_bytes().decode(BYTES)
    default_storage.save(uploads.stored_sheet(batch), ContentFile(json.dumps(stored).encode()))


def sheet_of(batch: Batch) -> Sheet | None:
    if batch.sheet_problem:
        raise Refusal(batch.sheet_problem)
    if not batch.sheet_name:
        return None
    if not (stored := _stored(batch)):
        raise Refusal(_("The files are no longer kept. Upload them again."))
    return Sheet.from_json(stored)


def encodings_of(batch: Batch) -> list[dict[str, Any]]:
    """How the sheet's letters look in each encoding. Empty where there is nothing to choose."""
    stored = _stored(batch)
    return [
        asdict(one) | {"chosen": one.encoding == stored.get("encoding")}
        for one in previews(stored.get("original", "").encode(BYTES))
    ]


def original_sheet(batch: Batch) -> "ContentFile[bytes]":
    if not (original := _stored(batch).get("original")):
        raise Refusal(_("This sheet states its own encoding, so there is none to choose."))
    return ContentFile(original.encode(BYTES), batch.sheet_name)


def _stored(batch: Batch) -> dict[str, Any]:
    if not default_storage.exists(uploads.stored_sheet(batch)):
        return {}
    with default_storage.open(uploads.stored_sheet(batch)) as stored:
        return dict(json.load(stored))
