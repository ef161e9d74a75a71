"""What goes with a downloaded model: what it is, what it learnt from, and how well it did."""

from collections.abc import Iterator

from classifier.metrics import Estimate
from classifier.models import Experiment
from classifier.plans.results import Comparison
from classifier.services.datasets.sample_counts import tally
from classifier.services.evaluation.performance import tested_on_locked
from classifier.services.training.experiments import model_title

FIGURES = {
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
}


def model_card(experiment: Experiment) -> str:
    """In Markdown. It names no patient."""
    if experiment.card:
        return experiment.card
    plan, dataset, ran = experiment.choices, experiment.dataset, experiment.environment or {}
    counts = tally(list(dataset.samples.select_related("case__patient__site")), dataset.scale)
    start = ran.get("initial_weights")
    lines = [
        f"# {experiment.name}",
        "",
        f"{model_title(plan)}, trained with oralsite on {experiment.created_at:%Y-%m-%d}. "
        "For research, not diagnosis. It has not been tested on other images than those below.",
        "",
        f"- Input: {', '.join(dataset.domain['kinds'])}; {plan.samples} of {plan.size} px"
        + (f" at {dataset.microns_per_pixel:g} µm a pixel." if dataset.microns_per_pixel else "."),
        f"- Output: positive ({', '.join(dataset.positive)}) at a score of {plan.threshold:.3g} or more, "
        f"and otherwise negative ({', '.join(dataset.negative)}).",
        f"- Data: {counts.total.samples} samples of {counts.total.patients} patients "
        f"at {len(counts.sites)} site(s); "
        + "; ".join(f"{grade} {count.samples}" for grade, count in counts.grades.items())
        + f". SHA-256 {dataset.sha256}.",
        *(
            ["- Needs the pretrained weights {source} ({licence}), SHA-256 {sha256}.".format(**start)]
            if start
            else []
        ),
        *(["- Guided by unblinded annotation."] if dataset.guided_unblinded else []),
        *(
            ["- Normal tissue beside a lesion does not measure specificity against benign lesions."]
            if dataset.graded_regions
            else []
        ),
        "",
        *(line for patients, found in _tests(experiment) for line in _results(dataset.unit, patients, found)),
        "## Settings",
        "",
        *(f"- {name}: {value}" for name, value in (experiment.plan | ran.get("packages", {})).items()),
    ]
    return "\n".join(lines) + "\n"


def _tests(experiment: Experiment) -> Iterator[tuple[str, Comparison]]:
    if tested_on_locked(experiment):
        yield "the locked patients", experiment.headline
        return
    yield f"held-out patients ({experiment.choices.protocol})", experiment.headline
    if evaluation := experiment.evaluations.exclude(results=None).first():
        yield "the locked patients", evaluation.headline


def _results(unit: str, patients: str, found: Comparison) -> Iterator[str]:
    yield from (f"## Per {unit}, on {patients}", "")
    yield from ("| Figure (95% interval) | Model | Colour only |", "|---|---|---|")
    for name, title in FIGURES.items():
        yield f"| {title} | {_cell(getattr(found.model, name))} | {_cell(getattr(found.colour, name))} |"
    yield ""
    if found.model.balanced_accuracy.defined and not found.beats_colour:
        yield from ("Here the model does not beat colour alone.", "")
    if found.loses_to_site:
        yield from ("Here the model does not beat knowing the site alone.", "")


def _cell(one: Estimate) -> str:
    return f"{one.value:.3f} ({one.low:.3f} to {one.high:.3f}), n = {one.n}" if one.defined else "undefined"
