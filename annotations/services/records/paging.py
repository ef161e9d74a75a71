from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.utils.functional import cached_property

FEW = 500


class RecordPaginator(Paginator):
    """Pages of a long list. It skips over bare ids, from the nearer end, and loads only the page's rows."""

    object_list: QuerySet[Any]

    @cached_property
    def count(self) -> int:
        return self._ids.count()

    def page(self, number: int | str) -> Page:
        number = self.validate_number(number)
        start, end = (number - 1) * self.per_page, min(number * self.per_page, self.count)
        if start <= self.count - end:
            chosen = list(self._ids[start:end])
        else:
            chosen = list(self._ids.reverse()[self.count - end : self.count - start])[::-1]
        rows = self._unfiltered().in_bulk(chosen)
        return Page([rows[pk] for pk in chosen if pk in rows], number, self)

    @cached_property
    def _ids(self) -> QuerySet[Any, int]:
        """A search reads every row. Most find few, which are then counted and sorted in one pass."""
        ids = self.object_list.values_list("pk", flat=True)
        first = list(ids.order_by()[:FEW])
        if len(first) == FEW:
            return ids
        return self._unfiltered().filter(pk__in=first).values_list("pk", flat=True)

    def _unfiltered(self) -> QuerySet[Any]:
        """Only for ids that have passed the access rule and the filters."""
        rows = self.object_list.all()
        rows.query.clear_where()
        return rows
