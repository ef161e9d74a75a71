"""A study under filters: what every result starts from."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from django.utils.translation import gettext as _

from classifier.models import Predictor
from classifier.plans.votes import threshold_for
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.analysis.compared_models import available_models, default_models
from raters.analysis.filters import Filters
from raters.models import Assignment, Study, StudyCase
from raters.services.closing.ratings import StudyRatings, study_ratings
from raters.stats import Panel, Sitting
from raters.stats.scoreboard import Scored, score


class Analysis:
    """A row is a rater's or a model's place in `panel.names`. Without a viewer, the study must be closed."""

    def __init__(
        self, study: Study, filters: Filters, viewer: User | None = None, *, anonymous: bool = False
    ) -> None:
        if set(filters.positive) == set(study.positive):
            filters = replace(filters, positive=())
        self.study, self.filters, self.viewer = study, filters, viewer
        self.available_models = available_models(study)
        load: Callable[..., StudyRatings] = partial(
            study_ratings,
            study,
            self._chosen_models(),
            viewer=viewer,
            positive=filters.positive,
            threshold=filters.miss_cost and threshold_for(filters.miss_cost),
            without_exposed=filters.without_exposed,
            anonymous=anonymous,
        )
        self.ratings = load(among=filters.admits)
        self.panel = self.panel_for(filters.sitting)
        if filters.shared_cases_only:
            rated = np.all(self.panel.calls[self.rows] >= 0, axis=0)
            shared = {one for one, kept in zip(self.entries, rated, strict=True) if kept}
            self.ratings = load(among=shared.__contains__)
            self.panel = self.panel_for(filters.sitting)

    def panel_for(self, sitting: Sitting | None) -> Panel:
        return self.ratings.table.panel(
            sitting, self.filters.standard, declined_is_wrong=self.filters.declined_is_wrong
        )

    @property
    def entries(self) -> list[StudyCase]:
        return list(self.ratings.entries)

    @property
    def models(self) -> list[int]:
        """The rows of those with a held-out prediction for any of these cases."""
        return [row for row in self.panel.models if (self.panel.calls[row] >= 0).any()]

    @property
    def rows(self) -> list[int]:
        return self.panel.humans + self.models

    def model_in(self, row: int) -> Predictor:
        return self.ratings.models[self.panel.names[row]]

    @cached_property
    def scores(self) -> dict[int, Scored]:
        return {row: score(self.panel, row) for row in self.rows}

    @cached_property
    def has_standard(self) -> bool:
        return bool((self.panel.truth() >= 0).any())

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

    def _chosen_models(self) -> list[Predictor]:
        available, named = self.available_models, self.filters.models
        if set(named or ()) - {one.pk for one in available}:
            raise Refusal(_("Choose one of this project's finished models."))
        chosen = default_models(self.study, available) if named is None else named
        return [one for one in available if one.pk in chosen]
