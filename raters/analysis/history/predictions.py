"""Whether the study's model was tested on locked patients only once the raters' answers could be seen."""

from dataclasses import dataclass
from datetime import datetime

from classifier.services.predictors.origins import training_of
from raters.analysis.study import Analysis


@dataclass(frozen=True)
class LatePredictions:
    """With `earlier` ones, a result could be seen first, and the test then changed it."""

    at: datetime
    cases: int
    earlier: int


def late_predictions(analysis: Analysis) -> LatePredictions | None:
    study, panel = analysis.study, analysis.panel
    row = next((one for one in analysis.models if analysis.model_in(one).pk == study.model_id), None)
    if row is None or not (training := training_of(analysis.model_in(row))):
        return None
    test = training.evaluations.exclude(results=None).order_by("pk").first()
    seen = [study.closed_at, *(one.at for one in study.looks.all())]
    seen += [one.at for one in study.imports.all() if one.counts_as_seen]
    if not test or not any(at and at < test.created_at for at in seen):
        return None
    locked = set(training.dataset.samples.filter(locked=True).values_list(study.unit, flat=True))
    late = [
        entry.unit_id in locked
        for entry, call in zip(analysis.entries, panel.calls[row], strict=True)
        if call >= 0
    ]
    return LatePredictions(test.created_at, sum(late), len(late) - sum(late)) if any(late) else None
