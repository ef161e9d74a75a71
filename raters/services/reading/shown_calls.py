"""The model's help as a rater is shown it, and the record of that. It can change between two reads."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, cast

from django.utils.translation import gettext as _

from classifier.models import Predictor
from classifier.services.predictors.heat_addresses import heat_addresses
from oralsite.refusal import Refusal
from raters.models import Assignment, Study, StudyCase
from raters.services.design.model_calls import ModelInStudy, threshold_in


@dataclass(frozen=True)
class Help:
    """An aided read's fields, less their `aid_`. Where the call is `withheld`, all else is empty."""

    withheld: bool = False
    positive: bool | None = None
    threshold: float | None = None
    score: float | None = None
    grade: str = ""
    probabilities: dict[str, float] | None = None


class AidingModel(ModelInStudy):
    """The model of a study with an aided round."""

    def __init__(self, study: Study) -> None:
        super().__init__(study, cast(Predictor, study.model))

    def withholds(self, entry: StudyCase) -> bool:
        return entry.unit_id in self.unfamiliar or self.took_back(entry)

    def took_back(self, entry: StudyCase) -> bool:
        """Since the opening, a merge, a shared picture or a declaration showed that it saw the patient."""
        return entry.aid_score is not None and entry.unit_id not in self._scores

    @cached_property
    def _scores(self) -> dict[Any, float]:
        return self.provider.scores(self.study.unit)

    def help_with(self, entry: StudyCase, threshold: float | None = None) -> Help:
        if self.withholds(entry):
            return Help(withheld=True)
        threshold = threshold_in(self.study, self.model) if threshold is None else threshold
        call = self.call(entry.aid_score or 0, entry.aid_probabilities, threshold)
        return Help(False, call.positive, threshold, call.score, call.grade or "", call.probabilities)

    def on_page(self, given: Help, route: str, pictures: Sequence[Sequence[object]]) -> dict[str, Any]:
        """`pictures` holds the arguments of the heat map's `route` for each."""
        side = None if given.withheld else _("Positive") if given.positive else _("Negative")
        return {
            "withheld": given.withheld,
            "call": given.grade or side,
            "grade": given.grade or None,
            "side": side,
            "threshold": given.threshold,
            "score": None if given.score is None else round(given.score, 3),
            "probabilities": [[name, round(one, 2)] for name, one in (given.probabilities or {}).items()],
            **heat_addresses(self.provider, route, [] if given.withheld else pictures),
        }


def note_sent(assignment: Assignment, given: Help) -> int:
    """Before it goes to the rater. Returns the number by which their answer can name it."""
    sent = assignment.aids_sent or []
    if sent[-1:] != [asdict(given)]:
        sent = assignment.aids_sent = [*sent, asdict(given)]
        assignment.save(update_fields=["aids_sent"])
    return len(sent) - 1


def help_shown(assignment: Assignment, shown: int | None, threshold: float | None) -> dict[str, Any]:
    """An aided read's fields. A page loads cases ahead, so it says itself which help it showed."""
    sent = Assignment.objects.values_list("aids_sent", flat=True).get(pk=assignment.pk) or []
    if shown is not None and not 0 <= shown < len(sent):
        raise Refusal(_("That help was never sent for this case. Reload the page."))
    fitting = (
        [one for one in sent if threshold in (None, one["threshold"])] if shown is None else [sent[shown]]
    )
    given = fitting[-1] if fitting else asdict(_unsent(assignment, threshold))
    return {f"aid_{name}": value for name, value in given.items()}


def _unsent(assignment: Assignment, threshold: float | None) -> Help:
    study = assignment.rater.study
    if threshold not in (None, study.threshold) and not any(
        one.before and one.before["threshold"] == threshold for one in study.amendments.all()
    ):
        raise Refusal(_("The study never had that threshold. Reload the page."))
    return AidingModel(study).help_with(assignment.study_case, threshold)
