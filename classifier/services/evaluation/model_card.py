"""What goes with a downloaded model: what it is, what it learnt from, and how well it did."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from classifier.models import Experiment, Unit
from classifier.plans.results import Comparison
from classifier.services.datasets.sample_counts import count_samples
from classifier.services.evaluation.figures import MAIN_FIGURES, PER_UNIT, figure
from classifier.services.evaluation.performance import tested_on_locked
from classifier.services.training.experiments import model_title


def model_card(experiment: Experiment) -> str:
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
        *(
            line
            for title, found in _tests(experiment)
            for line in _results(title, Unit(experiment.unit), found)
        ),
        f"## {_('Settings')}",
        "",
        *(f"- {name}: {value}" for name, value in (experiment.stored_plan | ran.get("packages", {})).items()),
    ]
    return "\n".join(lines) + "\n"


def _facts(experiment: Experiment) -> Iterator[str]:
    dataset = experiment.dataset
    counts = count_samples(list(dataset.samples.select_related("case__patient__site")), dataset.scale)
    values = {
        "kinds": ", ".join(dataset.domain["kinds"]),
        "samples": experiment.plan.samples,
        "size": dataset.size,
        "microns": dataset.microns_per_pixel,
        "positive": ", ".join(dataset.positive),
        "negative": ", ".join(dataset.negative),
        "threshold": experiment.threshold,
        "count": counts.total.samples,
        "grades": "; ".join(f"{grade} {count.samples}" for grade, count in counts.grades.items()),
        "patients": counts.total.patients,
        "sites": len(counts.sites),
        "sha256": dataset.sha256,
    }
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
    yield (
        _("Samples: %(count)d (%(grades)s). Patients: %(patients)d. Sites: %(sites)d. SHA-256: %(sha256)s.")
        % values
    )
    if start := (experiment.environment or {}).get("initial_weights"):
        yield _("Needs the pretrained weights %(source)s (%(licence)s), SHA-256 %(sha256)s.") % start
    if dataset.guided_unblinded:
        yield _("Guided by unblinded annotation.")
    if dataset.graded_regions:
        yield _("Normal tissue beside a lesion does not measure specificity against benign lesions.")


def _tests(experiment: Experiment) -> Iterator[tuple[str, Comparison]]:
    on_locked = _("On the locked patients")
    if tested_on_locked(experiment):
        yield on_locked, experiment.headline
        return
    yield (
        _("On held-out patients (%(protocol)s)") % {"protocol": experiment.plan.protocol},
        experiment.headline,
    )
    if evaluation := experiment.evaluations.exclude(results=None).first():
        yield on_locked, evaluation.headline


def _results(title: str, unit: Unit, found: Comparison) -> Iterator[str]:
    yield from (f"## {title}", "")
    yield f"| {PER_UNIT[unit]}, {_('95% interval')} | {_('Model')} | {_('Colour only')} |"
    yield "|---|---|---|"
    for name, label in MAIN_FIGURES.items():
        yield f"| {label} | {figure(getattr(found.model, name))} | {figure(getattr(found.colour, name))} |"
    yield ""
    if found.model.balanced_accuracy.defined and not found.beats_colour:
        yield from (_("Here the model does not beat colour alone."), "")
    if found.loses_to_site:
        yield from (_("Here the model does not beat knowing the site alone."), "")
