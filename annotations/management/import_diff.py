"""An import's changes, as a terminal shows them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from annotations.services.importing.planning.diff import RECORD

MOST_LISTED = 100


def diff_in_words(heading: str, lines: Sequence[Mapping[str, Any]]) -> list[str]:
    if not lines:
        return []
    more = [_("The first %(most)d are shown. --json lists all.") % {"most": MOST_LISTED}]
    listed = [f"  {_in_words(line)}".rstrip() for line in lines[:MOST_LISTED]]
    return [heading % {"count": len(lines)}, *listed, *(more if len(lines) > MOST_LISTED else [])]


def _in_words(line: Mapping[str, Any]) -> str:
    facts = {**line, **{side: _("(blank)") for side in ("old", "new") if line[side] in (None, "")}}
    if line["field"] == RECORD:
        text = (
            _("%(record)s: would be added.") if line["old"] is None else _("%(record)s: emptied, so it goes.")
        )
    elif line["set_by"]:
        text = _("%(record)s: %(field)s %(old)s -> %(new)s. Set by: %(set_by)s.")
    else:
        text = _("%(record)s: %(field)s %(old)s -> %(new)s.")
    return " ".join((text % facts, line.get("why", "")))
