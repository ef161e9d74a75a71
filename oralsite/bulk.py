"""Very many rows at once, where the ORM would spend most of its time on converting each value."""

from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import IntegerField, Model, QuerySet

ROWS_AT_ONCE = 1000


def insert_columns(model: type[Model], **columns: Sequence[Any]) -> None:
    """Each column holds one value for each row. No default is filled in."""
    connection = connections[DEFAULT_DB_ALIAS]
    quoted, prepared = connection.ops.quote_name, {}
    for field in model._meta.concrete_fields:
        if (values := columns.get(field.attname)) is not None:
            plain = isinstance(getattr(field, "target_field", field), IntegerField)
            prepared[field] = values if plain else [field.get_db_prep_save(one, connection) for one in values]
    rows = list(zip(*prepared.values(), strict=True))
    names = ", ".join(quoted(str(one.column)) for one in prepared)
    statement, slots = (
        f"INSERT INTO {quoted(model._meta.db_table)} ({names})",
        f"({', '.join(['%s'] * len(prepared))})",
    )
    size = max(1, min(ROWS_AT_ONCE, connection.ops.bulk_batch_size(list(prepared), rows)))
    with connection.cursor() as cursor:
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            values = [value for row in batch for value in row]
            cursor.execute(f"{statement} VALUES {', '.join([slots] * len(batch))}", values)


def plain_rows(rows: QuerySet[Any, tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Of numbers and texts only, as the database gives them: SQLite's booleans stay 0 and 1."""
    return [row for chunk in rows.query.get_compiler(DEFAULT_DB_ALIAS).execute_sql() or () for row in chunk]
