"""What goes with a downloaded model: what it is, what it learnt from, and how well it did."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from classifier.models import Experiment, Learner, Unit
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.datasets.sample_counts import count_samples
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.by_grade import cohort_by_grade
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.figures import (
    MAIN_FIGURES,
    PER_UNIT,
    figure,
    grades_in_words,
    learners_in,
    remarks,
)
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.evaluation.slide_method import slide_method, slides_learnt_from
from classifier.services.training.experiments import model_title


def model_card(experiment: Experiment, cohorts: Sequence[ScoredCohort]) -> str:
    """In Markdown. It names no patient."""
    ran = experiment.environment or {}
    trained = _(
        "%(model)s, trained with oralsite on %(day)s. For research, not diagnosis. "
        "It has not been tested on other images than those below."
    ) % {"model": model_title(experiment.plan), "day": f"{experiment.created_at:%Y-%m-%d}"}
    lines = [
        f"# {experiment.name}",
        "",
        trained,
        "",
        *(f"- {fact}" for fact in _facts(experiment)),
        "",
        *(line for cohort in cohorts for line in _results(cohort, experiment.split.fold_count)),
        f"## {_('Settings')}",
        "",
        *(f"- {name}: {value}" for name, value in (experiment.stored_plan | ran.get("packages", {})).items()),
    ]
    return "\n".join(lines) + "\n"


def _facts(experiment: Experiment) -> Iterator[str]:
    dataset, point = experiment.dataset, experiment.operating_point()
    counts = count_samples(
        list(dataset.samples.without_tilings().select_related("case__patient__site")), dataset.scale
    )
    values = {
        "kinds": ", ".join(dataset.domain["kinds"]),
        "samples": experiment.plan.samples,
        "size": dataset.size,
        "microns": dataset.microns_per_pixel,
        "positive": ", ".join(dataset.positive),
        "negative": ", ".join(dataset.negative),
        "threshold": point.threshold,
        "point": point.name,
        "planned": experiment.threshold,
        "count": counts.total.samples,
        "grades": "; ".join(f"{grade} {count.samples}" for grade, count in counts.grades.items()),
        "patients": counts.total.patients,
        "sites": len(counts.sites),
        "sha256": dataset.sha256,
    }
    if dataset.of_slides:
        yield _("Input: whole slides of histology.")
        yield " ".join(
            [*slide_method(experiment.plan, dataset.microns_per_pixel), *slides_learnt_from(experiment)]
        )
    else:
        yield _("Input: %(kinds)s. Samples: %(samples)s, %(size)d px.") % values
        if dataset.microns_per_pixel:
            yield _("Scale: %(microns)g µm a pixel.") % values
    yield (
        _(
            "Output: positive (%(positive)s) at a score of %(threshold).3g or more, "
            "and otherwise negative (%(negative)s)."
        )
        % values
    )
    if dataset.grades:
        grades = {"grades": ", ".join(dataset.grades)}
        yield _("It also names the most likely grade on that side, of these: %(grades)s.") % grades
    if point.is_adopted:
        yield (
            _("That is the operating point “%(point)s”, adopted after training. Planned: %(planned).3g.")
            % values
        )
    yield (
        _("Slides: %(count)d (%(grades)s). Patients: %(patients)d. Sites: %(sites)d. SHA-256: %(sha256)s.")
        if dataset.of_slides
        else _(
            "Samples: %(count)d (%(grades)s). Patients: %(patients)d. Sites: %(sites)d. SHA-256: %(sha256)s."
        )
    ) % values
    if origins := RegionOrigins.of(dataset).sentences:
        yield " ".join(origins)
    if start := (experiment.environment or {}).get("initial_weights"):
        yield _("Needs the pretrained weights %(source)s (%(licence)s), SHA-256 %(sha256)s.") % start
    if counts.locked.patients:
        yield looks_at_locked(experiment.project).in_words(experiment)
    if dataset.guided_unblinded:
        yield _("Guided by unblinded annotation.")
    if dataset.graded_regions:
        yield _("Normal tissue beside a lesion does not measure specificity against benign lesions.")


def _results(cohort: ScoredCohort, folds: int) -> Iterator[str]:
    def row(*cells: object) -> str:
        return f"| {' | '.join(map(str, cells))} |"

    title = {
        "folds": _("On held-out patients (folds: %(folds)d)"),
        "locked": _("On the locked patients"),
        "validation": _("In the validation “%(name)s”"),
    }[cohort.kind] % {"folds": folds, "name": cohort.title}
    learners = learners_in(cohort.headline)
    threshold = _("At a threshold of %(threshold).3g.") % {"threshold": cohort.point.threshold}
    yield from (f"## {title}", "", threshold, "")
    yield row(f"{PER_UNIT[Unit(cohort.unit)]}, {_('95% interval')}", *(one.label for one in learners))
    yield "|---" * (1 + len(learners)) + "|"
    for name, label in MAIN_FIGURES.items():
        yield row(label, *(figure(getattr(one, name)) for one in learners.values()))
    yield ""
    if graded := cohort_by_grade(cohort, cohort.point.threshold):
        yield from (grades_in_words(graded), "")
    calls = cohort.calls(cohort.unit, cohort.point.threshold)[Learner.MODEL]
    if unfamiliar := sum(call.unfamiliar for call in calls):
        counts = {"unfamiliar": unfamiliar, "total": len(calls)}
        yield from (_("Unfamiliar, and counted by their scores: %(unfamiliar)d of %(total)d.") % counts, "")
    if caution := cohort.threshold_caution:
        yield from (caution, "")
    if cohort.kind == "folds":
        yield from (_("The intervals of balanced accuracy and AUC include the variance between fits."), "")
    for remark in remarks(best_of(cohort)):
        yield from (remark, "")
