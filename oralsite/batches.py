"""How many rows to hold at once, when a whole table is read or written."""

from django.db.models import BinaryField, Model


def rows_at_a_time(model: type[Model]) -> int:
    """Few where a row holds bytes: a slide's heat map can take a megabyte."""
    return 32 if any(isinstance(one, BinaryField) for one in model._meta.concrete_fields) else 500
