"""Rows as JSON that any supported database can load."""

import json
from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.apps.registry import Apps
from django.db.models import Model, Q

from oralsite.batches import rows_at_a_time

# Django makes the first anew, sessions should not outlive a restore, and workers announce themselves.
# The features of slides are made again.
LEFT_OUT = (
    "auth.",
    "classifier.slidefeatures",
    "contenttypes.",
    "sessions.",
    "jobs.worker",
    "projects.user_groups",
    "projects.user_user_",
)


def backed_up_models(apps: Apps) -> list[type[Model]]:
    return [
        one
        for one in apps.get_models(include_auto_created=True)
        if one._meta.managed and not one._meta.proxy and not one._meta.label_lower.startswith(LEFT_OUT)
    ]


def dump_rows(model: type[Model]) -> Iterator[bytes]:
    # Inherited columns are in their own table.
    columns = [one.attname for one in model._meta.local_concrete_fields]
    rows = model._base_manager.exclude(getattr(model, "not_backed_up", Q()))
    for row in rows.order_by("pk").values(*columns).iterator(rows_at_a_time(model)):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load_row(model: type[Model], line: bytes) -> Model:
    fields = {one.attname: one for one in model._meta.concrete_fields}
    return model(**{name: fields[name].to_python(value) for name, value in json.loads(line).items()})


def insert_rows(model: type[Model], rows: list[Model]) -> None:
    if model._meta.parents:
        # Only a raw save writes a subclass's table alone.
        for row in rows:
            row.save_base(raw=True, force_insert=True)
    else:
        model._base_manager.bulk_create(rows)


def _as_text(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime) else str(value)
