"""A study as seen through a lens: what every section of the dashboard and the report starts from."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from urllib.parse import urlencode

import numpy as np
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext as _

from classifier.metrics import Performance
from classifier.plans.votes import threshold_for
from frontend.reporting.blocks import Cell
from frontend.reporting.markers import Marker, model_marker, plain_marker, rater_marker
from frontend.reporting.results.lens import Lens
from oralsite.projects.models import User
from raters.models import Assignment, Study, StudyCase
from raters.services.closing.ratings import StudyRatings, study_ratings
from raters.stats import Panel, Sitting, Standard
from raters.stats.scoreboard import LeftOut, Scored, score


class Analysis:
    """A row is a rater's or a model's place in `panel.names`."""

    def __init__(
        self, study: Study, query: QueryDict, viewer: User | None, *, anonymous: bool = False
    ) -> None:
        self.study, self.query, self.viewer, self.lens = study, query, viewer, Lens(study, query)
        cost = self.lens.chosen("cost")
        load: Callable[..., StudyRatings] = partial(
            study_ratings,
            study,
            self.lens.models,
            viewer=viewer,
            positive=self.lens.chosen("positive") or (),
            threshold=cost and threshold_for(cost),
            without_exposed=self.lens.chosen("unexposed"),
            anonymous=anonymous,
        )
        self.ratings = load(among=self.lens.admits)
        self.panel = self.panel_for(self.lens.sitting)
        if self.lens.chosen("shared"):
            rated = np.all(self.panel.calls[self.rows] >= 0, axis=0)
            self.ratings = load(
                among={one for one, kept in zip(self.entries, rated, strict=True) if kept}.__contains__
            )
            self.panel = self.panel_for(self.lens.sitting)

    def panel_for(self, sitting: Sitting | None) -> Panel:
        standard = Standard(self.lens.chosen("standard") or Standard.REFERENCE)
        return self.ratings.table.panel(sitting, standard, declined_is_wrong=bool(self.lens.chosen("wrong")))

    @property
    def entries(self) -> list[StudyCase]:
        return list(self.ratings.entries)

    @property
    def models(self) -> list[int]:
        """Those with a held-out prediction for any of these cases."""
        return [row for row in self.panel.models if (self.panel.calls[row] >= 0).any()]

    @property
    def rows(self) -> list[int]:
        return self.panel.humans + self.models

    @cached_property
    def markers(self) -> list[Marker]:
        """A model's look follows its place in the project, whichever models are compared."""
        raters = [rater_marker(name, place) for place, name in enumerate(self.ratings.raters)]
        return raters + [
            model_marker(name, self.lens.finished.index(one)) for name, one in self.ratings.models.items()
        ]

    @cached_property
    def scores(self) -> dict[int, Scored]:
        return {row: score(self.panel, row) for row in self.rows}

    @property
    def scored(self) -> list[tuple[Marker, Performance]]:
        return [(self.markers[row], one.performance) for row, one in self.scores.items()]

    @cached_property
    def has_standard(self) -> bool:
        return bool((self.panel.truth() >= 0).any())

    @property
    def standard_name(self) -> str:
        return {
            Standard.REFERENCE: _("the reference standard"),
            Standard.CONSENSUS: _("the study's consensus"),
            Standard.MAJORITY: _("the majority of the other raters"),
            Standard.DAWID_SKENE: _("the other raters' Dawid-Skene consensus"),
        }[self.panel.standard]

    @property
    def mapping(self) -> str:
        table = self.ratings.table
        sides = [
            [grade for grade in table.scale if (grade in table.positive) == side] for side in (True, False)
        ]
        return _("Positive: %(yes)s. Negative: %(no)s.") % {
            "yes": ", ".join(sides[0]),
            "no": ", ".join(sides[1]),
        }

    @property
    def unblinded(self) -> list[str]:
        return [name for name, rater in self.ratings.raters.items() if rater.unblinded]

    @cached_property
    def unread(self) -> Counter[int]:
        """By a rater's id, how many of these cases they were given in the first round, and did not read."""
        given = Assignment.objects.filter(
            round__study=self.study, round__number=1, repeat=0, done=False, reads=None
        ).order_by()
        shown = {entry.pk for entry in self.ratings.entries}
        return Counter(rater for rater, entry in given.values_list("rater", "study_case") if entry in shown)

    def who(self, row: int) -> Cell:
        name = self.panel.names[row]
        rater, model = self.ratings.raters.get(name), self.ratings.models.get(name)
        marks = [_("unblinded")] * bool(rater and rater.unblinded) + [_("imported")] * bool(
            rater and not rater.user_id
        )
        marks += [_("ensemble")] * bool(model and model.choices.realisations > 1 and model.split.fold_count)
        return Cell(
            name, ", ".join(marks), reverse("experiment", args=[model.pk]) if model else "", self.markers[row]
        )

    @staticmethod
    def group(name: str) -> Cell:
        return Cell(name, marker=plain_marker(name))

    @cached_property
    def address(self) -> str:
        """The lens alone, as a query string, without the values that it refused."""
        return urlencode(self.filters)

    @property
    def filters(self) -> list[tuple[str, str]]:
        return [(name, one) for name in self.lens.cleaned_data for one in self.query.getlist(name)]

    @cached_property
    def _cases_url(self) -> str:
        return f"{reverse('results-tab', args=[self.study.pk, 'cases'])}?{self.address}"

    def link(self, **narrowing: object) -> str:
        """To the cases behind a number: see frontend/results/cases.py."""
        return f"{self._cases_url}&{urlencode(narrowing)}"


def reasons(left_out: LeftOut) -> str:
    counts = (
        (left_out.no_reference, _("%(count)d without a reference")),
        (left_out.not_read, _("%(count)d not read")),
        (left_out.no_prediction, _("%(count)d without a held-out prediction")),
        (left_out.cannot_assess, _("%(count)d “cannot assess”")),
        (left_out.no_consensus, _("%(count)d without a consensus")),
    )
    return ", ".join(text % {"count": count} for count, text in counts if count)
