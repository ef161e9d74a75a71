"""What the dashboard and the report add to an analysis: markers, names, and links to the cases."""

from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from classifier.metrics import Performance
from classifier.services.predictors.origins import training_of
from frontend.reporting.blocks import Cell
from frontend.reporting.markers import Marker, model_marker, plain_marker, rater_marker
from oralsite.projects.models import Site
from raters.analysis.accuracy import GroupCall
from raters.analysis.cases import Caller, Outcome
from raters.analysis.history.provenance import provenance
from raters.analysis.labels import STANDARDS, labelled
from raters.analysis.own_references import own_references
from raters.analysis.study import Analysis
from raters.filter_queries import ROUNDS, FilterForm, as_query
from raters.models import Measure, Read
from raters.result_queries import as_outcome_query
from raters.stats import Standard
from raters.stats.scoreboard import LeftOut

GROUP_NAMES = {
    GroupCall.MAJORITY: gettext_lazy("Raters' majority"),
    GroupCall.ADJUDICATED: gettext_lazy("The study's consensus"),
}
# The measures that do not rest on all scored cases.
CASES_BEHIND = {
    "sensitivity": Outcome.POSITIVE,
    "specificity": Outcome.NEGATIVE,
    "ppv": Outcome.CALLED_POSITIVE,
    "npv": Outcome.CALLED_NEGATIVE,
}


class Dashboard:
    """`focus` is the row that everyone is paired with where all pairs are too many, as the address has it."""

    def __init__(self, analysis: Analysis, focus: str = "") -> None:
        self.analysis = analysis
        self.focus = next((row for row in analysis.rows if str(row) == focus), None)
        self.outcome_query = as_outcome_query(analysis.outcome)
        self.query = as_query(analysis.filters) + self.outcome_query
        self.address = urlencode(self.query)
        self._cases_url = f"{reverse('results-tab', args=[analysis.study.pk, 'cases'])}?{self.address}"

    @cached_property
    def markers(self) -> list[Marker]:
        """By row. A model's marker follows its place in the project, whichever models are compared."""
        ratings, available = self.analysis.ratings, self.analysis.available_models
        raters = [rater_marker(name, place) for place, name in enumerate(ratings.raters)]
        return raters + [model_marker(name, available.index(one)) for name, one in ratings.models.items()]

    @cached_property
    def _own_references(self) -> dict[str, int]:
        return own_references(self.analysis)

    @cached_property
    def _with_imported_reads(self) -> set[int]:
        imported = Read.objects.filter(read_import__study=self.analysis.study)
        return set(imported.values_list("assignment__rater", flat=True).distinct())

    def performances(self, rows: list[int]) -> list[tuple[Marker, Performance]]:
        return [(self.markers[row], self.analysis.scores[row].performance) for row in rows]

    def who(self, caller: Caller) -> Cell:
        if isinstance(caller, GroupCall):
            name = str(GROUP_NAMES[caller])
            return Cell(name, marker=plain_marker(name))
        name, ratings = self.analysis.panel.names[caller], self.analysis.ratings
        rater, model = ratings.raters.get(name), ratings.models.get(name)
        training, made = training_of(model) if model else None, provenance(self.analysis).get(caller)
        marks = {
            _("unblinded"): rater and rater.unblinded,
            _("helped to make the standard"): name in self._own_references,
            _("imported"): (rater and rater.pk in self._with_imported_reads) or (made and made.sheet),
            _("may have seen these patients"): made and made.may_have_seen,
            _("ensemble"): training and training.plan.realisations > 1 and made and made.folds,
        }
        return Cell(
            name,
            ", ".join(mark for mark, applies in marks.items() if applies),
            reverse("experiment", args=[model.pk]) if model else "",
            self.markers[caller],
        )

    def link(self, **query: object) -> str:
        """To the cases behind a number: see frontend/pages/results/case_filter.py."""
        return f"{self._cases_url}&{urlencode(query)}"

    def link_behind(self, measure: str, **query: object) -> str:
        return self.link(**query, show=CASES_BEHIND.get(measure, Outcome.SCORED))

    @property
    def leads_with_grades(self) -> bool:
        return self.analysis.study.measure == Measure.WEIGHTED_KAPPA

    @property
    def offers_later_validations(self) -> bool:
        models = self.analysis.ratings.in_study.values()
        return self.analysis.filters.with_later_validations or any(one.has_changed_since for one in models)

    @property
    def departures(self) -> list[str]:
        """A label for each way in which this differs from the analysis that was fixed in advance."""
        filters, found = self.analysis.filters, []
        label = {name: str(field.label) for name, field in FilterForm.base_fields.items()}
        if filters.site:
            found.append(labelled(label["site"], Site.with_retired.get(pk=filters.site).name))
        if filters.subgroup:
            found.append(labelled(*filters.subgroup.named_in(self.analysis.study)))
        if filters.sitting:
            found.append(ROUNDS[filters.sitting.condition] % {"number": filters.sitting.round})
        if filters.standard is not Standard.REFERENCE:
            found.append(labelled(label["standard"], STANDARDS[filters.standard]))
        if filters.miss_cost:
            found.append(labelled(label["cost"], f"{filters.miss_cost:g}"))
        if filters.positive:
            found.append(labelled(label["positive"], ", ".join(filters.positive)))
        return found + [
            label[name] for name in ("wrong", "unexposed", "shared", "later") if name in dict(self.query)
        ]


def why_left_out(left_out: LeftOut) -> str:
    labels = {
        "no_reference": ngettext(
            "%(count)d without a reference", "%(count)d without a reference", left_out.no_reference
        ),
        "not_read": ngettext("%(count)d not read", "%(count)d not read", left_out.not_read),
        "no_prediction": ngettext(
            "%(count)d without a prediction",
            "%(count)d without a prediction",
            left_out.no_prediction,
        ),
        "cannot_assess": ngettext(
            "%(count)d “cannot assess”", "%(count)d “cannot assess”", left_out.cannot_assess
        ),
        "no_consensus": ngettext(
            "%(count)d without a consensus", "%(count)d without a consensus", left_out.no_consensus
        ),
    }
    return ", ".join(labels[reason] % {"count": count} for reason, count in vars(left_out).items() if count)
