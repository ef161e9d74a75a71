"""The models of a report: how each was trained and tested, in sentences and in a table of facts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from django.utils.translation import gettext as _

from annotations.models.records import Sex
from classifier.models import DatasetCase, Experiment, Predictor
from classifier.plans.recipes import SampleKind
from classifier.plans.votes import Aggregation
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.evaluation.seen_copies import patients_left_out
from classifier.services.predictors.origins import training_of
from classifier.services.training.experiments import model_title
from frontend.reporting.blocks import Table, table
from frontend.reporting.numbers import long_date
from frontend.reporting.report.comparison import threshold_origin
from frontend.reporting.training_record import protocol_in_words
from raters.analysis.history.record import History
from raters.analysis.study import Analysis
from raters.models import StudyUnit


def sentences(analysis: Analysis) -> Iterator[str]:
    for row in analysis.models:
        name = analysis.panel.names[row]
        if training := training_of(analysis.model_in(row)):
            yield from _trained(analysis, row, training)
        else:
            text = _("“%(name)s” was not trained here. It calls positive from a score of %(threshold).3g.")
            yield text % {"name": name, "threshold": analysis.ratings.thresholds[name]}
    if analysis.models and all(training_of(analysis.model_in(row)) for row in analysis.models):
        yield _("Every prediction came from a fit that had not seen that patient in training or tuning.")


def _trained(analysis: Analysis, row: int, model: Experiment) -> Iterator[str]:
    trained = {
        SampleKind.GRID: _("“%(name)s” (%(method)s) was trained on tiles of %(size)d px."),
        SampleKind.CUTOUTS: _("“%(name)s” (%(method)s) was trained on cutouts of %(size)d px."),
        SampleKind.PATCHES: _("“%(name)s” (%(method)s) was trained on patches of %(size)d px."),
        SampleKind.REGIONS: _("“%(name)s” (%(method)s) was trained on regions, resized to %(size)d px."),
        SampleKind.IMAGES: _("“%(name)s” (%(method)s) was trained on whole images, resized to %(size)d px."),
    }
    calls = {
        Aggregation.MEDIAN: _("It calls positive where the median score reaches %(threshold).3g."),
        Aggregation.MEAN: _("It calls positive where the mean score reaches %(threshold).3g."),
        Aggregation.MAX: _("It calls positive where the highest score reaches %(threshold).3g."),
    }
    plan, name = model.plan, analysis.panel.names[row]
    yield trained[plan.samples] % {"name": name, "size": plan.size, "method": model_title(plan)}
    yield _("Testing: %(protocol)s.") % {"protocol": protocol_in_words(plan, model.split.fold_count)}
    predicted = [
        one for one, call in zip(analysis.entries, analysis.panel.calls[row], strict=True) if call >= 0
    ]
    locked = set(model.dataset.samples.filter(locked=True).values_list("case", flat=True))
    counts = {
        "count": len(predicted),
        "cases": len(analysis.entries),
        "locked": sum(one.case_id in locked for one in predicted),
    }
    if counts["count"] < counts["cases"]:
        yield _("It has a held-out prediction for %(count)d of the %(cases)d.") % counts
    if copied := patients_left_out(model):
        yield _(
            "Its scores for some patients (n = %(count)d) are left out, as their fit had seen a copy of "
            "their picture."
        ) % {"count": copied}
    if counts["locked"]:
        yield (_("Predictions of locked test patients (n = %(locked)d) came from its final fit.") % counts)
    yield calls[plan.aggregation] % {"threshold": analysis.ratings.thresholds[name]}
    if model.dataset.graded_regions and analysis.study.unit != StudyUnit.REGION:
        yield _("That score is taken within each region, and the region with the highest decides.")
    if plan.realisations > 1 and counts["locked"] < counts["count"]:
        yield _("A score from the folds is the mean over %(count)d realisations.") % {
            "count": plan.realisations
        }


def tables(history: History) -> Iterator[Table]:
    analysis = history.analysis
    for row in analysis.models:
        model, name = analysis.model_in(row), analysis.panel.names[row]
        threshold = _threshold(history, model, analysis.ratings.thresholds[name])
        if training := training_of(model):
            facts = _training_facts(training, threshold)
        else:
            facts = {_("Origin"): model.get_origin_display(), _("Threshold"): threshold}
        yield table(
            f"model-{model.pk}",
            _("The model “%(name)s”") % {"name": name},
            [_("Item"), _("Fact")],
            list(facts.items()),
        )


def _threshold(history: History, model: Predictor, threshold: float) -> str:
    if history.analysis.filters.miss_cost:
        label = _("%(threshold).3g, chosen afterwards: exploratory")
    elif model.pk != history.analysis.study.model_id:
        label = _("%(threshold).3g, the model's own; this is not the study's model")
    else:
        label = threshold_origin(history)
    fixing = history.comparison.threshold_fixing
    return label % {"threshold": threshold, "day": fixing and long_date(fixing.at)}


def _training_facts(experiment: Experiment, threshold: str) -> dict[str, str]:
    ran, dataset = experiment.environment or {}, experiment.dataset
    start, packages = ran.get("initial_weights"), ran.get("packages", {})
    if start:
        weights = "{source} ({licence}), SHA-256 {sha256:.16}…".format(**start)
    else:
        weights = _("No pretrained weights") if ran else _("not recorded")
    development, locked = (
        _demographics(list(dataset.cohort.filter(case__in=some.values("case")).select_related("site")))
        if some.exists()
        else _("none")
        for some in (dataset.samples.filter(locked=one) for one in (False, True))
    )
    return {
        _("Initial weights"): weights,
        _("Dataset"): f"SHA-256 {dataset.sha256:.16}…",
        _("Development patients"): development,
        _("Locked test patients"): locked,
        _("Looks at the locked patients"): looks_at_locked(experiment.project).in_words(experiment),
        _("Seed and realisations"): f"{experiment.plan.seed}; {experiment.plan.realisations}",
        _("Threshold"): threshold,
        _("Hardware"): ran.get("device", _("not recorded")),
        _("Versions"): ", ".join(f"{name} {number}" for name, number in packages.items())
        or _("not recorded"),
    }


def _demographics(cases: Sequence[DatasetCase]) -> str:
    if not (patients := list({one.patient_number: one for one in cases}.values())):
        return _("not recorded")
    ages = [one.age for one in patients if one.age is not None]
    if not ages:
        age = _("age not recorded")
    elif len(ages) < len(patients):
        age = _("median age %(age)g (known for %(count)d)") % {"age": median(ages), "count": len(ages)}
    else:
        age = _("median age %(age)g") % {"age": median(ages)}
    parts = [str(len(patients)), age]
    for counts in (
        Counter(str(Sex(one.sex).label) if one.sex else _("sex not recorded") for one in patients),
        Counter(one.site.name for one in patients),
    ):
        parts.append(", ".join(f"{name} {number}" for name, number in counts.most_common()))
    parts.append(_("as recorded on %(day)s") % {"day": long_date(patients[0].recorded_at)})
    return "; ".join(parts)
