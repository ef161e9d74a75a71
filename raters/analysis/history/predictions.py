"""Whether the study's model scored some of its cases only once the raters' answers could be seen."""

from dataclasses import dataclass
from datetime import datetime

from raters.analysis.history.provenance import provenance
from raters.analysis.study import Analysis


@dataclass(frozen=True)
class LatePredictions:
    """Of a `validation`, or else a test on locked patients. It changed what `earlier` ones gave."""

    at: datetime
    cases: int
    earlier: int
    validation: str = ""


def late_predictions(analysis: Analysis) -> list[LatePredictions]:
    """Earliest first."""
    study = analysis.study
    own = [one for row, one in provenance(analysis).items() if analysis.model_in(row).pk == study.model_id]
    if not own:
        return []
    [made] = own
    added = [(one.at, one.units, one.name) for one in made.validations]
    added += [(made.locked_test_at, made.locked_test, "")] if made.locked_test_at else []
    if not added:
        return []
    seen = [study.closed_at, *(one.at for one in study.looks.all())]
    seen += [one.at for one in study.imports.all() if one.counts_as_seen]
    return [
        LatePredictions(at, cases, made.scored_before(at), name)
        for at, cases, name in sorted(added)
        if any(one and one < at for one in seen)
    ]
