"""What reporting guidelines ask about the cases, the raters and the models."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from annotations.models import Patient
from classifier.models import Experiment, Predictor
from classifier.services.predictors.origins import training_of
from frontend.reporting import study_design
from frontend.reporting.blocks import Table, count, table
from frontend.reporting.report.methods import reference_sources
from frontend.reporting.results.dashboard import Dashboard
from raters import clinical
from raters.analysis.study import Analysis
from raters.analysis.subgroups import TRAITS, group_of, groups
from raters.models import StudyUnit, StudyView
from raters.stats.codes import DECLINED


def flow(analysis: Analysis) -> Table:
    study, panel, counts = analysis.study, analysis.panel, analysis.study.flow
    excluded = Counter(study.cases.exclude(exclusion_reason="").values_list("exclusion_reason", flat=True))
    inside, excluded_for = study.cases.scored().count(), _("Excluded: %(reason)s")
    change = inside + excluded.total() - counts["chosen"]
    graded = (panel.grades[panel.humans] >= 0).any(axis=0)
    eligible = {
        StudyUnit.CASE: _("Eligible cases"),
        StudyUnit.IMAGE: _("Images of the remaining cases, counted from here on"),
        StudyUnit.REGION: _("Regions of the remaining cases, counted from here on"),
    }
    steps = [
        (_("Cases in the project at opening"), counts["cases"], 0),
        *((excluded_for % {"reason": reason}, number, -1) for reason, number in counts["excluded"].items()),
        (_("Nothing to show"), counts["nothing_to_show"], -1),
        (eligible[StudyUnit(study.unit)], counts["possible"], 0),
        (_("Outside the study's filters"), counts["filtered_out"], -1),
        (_("Not sampled"), counts["not_sampled"], -1),
        (_("Given up for practice"), counts["for_practice"], -1),
        (_("In the study at opening"), counts["chosen"], 0),
        (_("Added by amendment or erased since, net"), abs(change), 1 if change > 0 else -1),
        *((excluded_for % {"reason": reason}, number, -1) for reason, number in excluded.items()),
        (_("Outside this report's filters"), inside - len(panel.patients), -1),
        (_("Graded by no rater"), int((~graded).sum()), -1),
        (_("Graded by a rater"), int(graded.sum()), 0),
        (_("Without a reference"), int((graded & (panel.truth() < 0)).sum()), -1),
        (_("Scored"), int((graded & (panel.truth() >= 0)).sum()), 0),
    ]
    rows: list[list[object]] = [
        ["", name, f"{'+' if sign > 0 else '−'}{number:,}"] if sign else [name, "", count(number)]
        for name, number, sign in steps
        if number or not sign
    ]
    return table("flow", _("The flow of cases"), [_("Stage"), _("Change"), _("Number")], rows)


def cohort(analysis: Analysis) -> Table:
    truth, cases = analysis.panel.truth(), analysis.entries
    sides = {
        _("Positive"): truth == 1,
        _("Negative"): truth == 0,
        _("No reference"): truth < 0,
        _("All"): truth < 2,
    }
    columns = {
        name: [case for case, kept in zip(cases, side, strict=True) if kept]
        for name, side in sides.items()
        if side.any()
    }
    rows: list[list[object]] = [
        [_("Cases"), "", *(count(len(some)) for some in columns.values())],
        [
            _("Patients"),
            "",
            *(count(len({case.patient_number for case in some})) for some in columns.values()),
        ],
    ]
    sites = [(name, name) for name in sorted({case.site.name for case in cases})]
    for trait in ("site", *TRAITS):
        counts = [
            Counter(case.site.name if trait == "site" else group_of(case, trait) for case in some)
            for some in columns.values()
        ]
        present = [
            (key, name)
            for key, name in (sites if trait == "site" else groups(trait))
            if any(one[key] for one in counts)
        ]
        for place, (key, name) in enumerate(present):
            title = "" if place else _("Site") if trait == "site" else clinical.label(trait)
            rows.append([title, name, *(f"{one[key]} ({one[key] / one.total():.0%})" for one in counts)])
    return table(
        "cohort",
        _("The cohort"),
        [_("Trait"), _("Group"), *columns],
        rows,
        _("Traits count cases, as recorded today."),
    )


def raters(dashboard: Dashboard) -> Table:
    analysis = dashboard.analysis
    rows: list[list[object]] = []
    for row, rater in enumerate(analysis.ratings.raters.values()):
        grades = analysis.panel.grades[row]
        notes = [_("joined late")] * bool(rater.joined_at) + [_("withdrew")] * bool(rater.withdrawn_at)
        who = [
            dashboard.who(row),
            rater.get_training_display() or _("not given"),
            "–" if rater.years is None else str(rater.years),
        ]
        rows.append(
            [
                *who,
                *(count(int(one.sum())) for one in (grades >= 0, grades == DECLINED)),
                count(analysis.unread[rater.pk]),
                ", ".join(notes),
            ]
        )
    columns = [
        _("Rater"),
        _("Training"),
        _("Years"),
        _("Graded"),
        _("Cannot assess"),
        _("Given, and not read"),
        _("Notes"),
    ]
    return table("raters", _("The raters"), columns, rows)


def models(analysis: Analysis) -> Iterator[Table]:
    for row in analysis.models:
        model, name = analysis.model_in(row), analysis.panel.names[row]
        threshold = _threshold_label(analysis, model) % {"threshold": analysis.ratings.thresholds[name]}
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


def _training_facts(experiment: Experiment, threshold: str) -> dict[str, str]:
    ran, samples = experiment.environment or {}, experiment.dataset.samples
    start, packages = ran.get("initial_weights"), ran.get("packages", {})
    development, locked = (
        _demographics(Patient.objects.filter(pk__in=samples.filter(locked=one).values("case__patient")))
        for one in (False, True)
    )
    return {
        _("Initial weights"): "{source} ({licence}), SHA-256 {sha256:.16}…".format(**start)
        if start
        else _("No pretrained weights"),
        _("Dataset"): f"SHA-256 {experiment.dataset.sha256:.16}…",
        _("Development patients"): development,
        _("Locked test patients"): locked,
        _("Tests on the locked patients"): str(experiment.evaluations.count()),
        _("Seed and realisations"): f"{experiment.plan.seed}; {experiment.plan.realisations}",
        _("Threshold"): threshold,
        _("Hardware"): ran.get("device", _("not recorded")),
        _("Versions"): ", ".join(f"{name} {number}" for name, number in packages.items())
        or _("not recorded"),
    }


def guidelines(analysis: Analysis) -> Table:
    study, panel = analysis.study, analysis.panel
    views = StudyView.objects.filter(study_case__in=study.cases.scored())
    devices = Counter(device or _("not recorded") for device in views.values_list("image__device", flat=True))
    grades = panel.grades[panel.humans]
    facts = {
        _("Dates"): " – ".join(
            date_format(day, "j F Y") for day in (study.opened_at, study.closed_at) if day
        ),
        _("Selection"): study_design.how_chosen(study),
        _("What raters could see"): study_design.what_raters_see(study),
        _("How the reference was made"): reference_sources(analysis),
        _("Camera or scanner, by picture"): "; ".join(
            f"{name} ({number})" for name, number in devices.most_common()
        ),
        _("Indeterminate reads"): str(int((grades == DECLINED).sum())),
        _("Cases not read, over all raters"): str(analysis.unread.total()),
        _("Primary comparison"): study_design.primary_comparison(study),
        _("Amendments"): " ".join(
            f"{date_format(one.at, 'j M Y')}: {one.change} ({one.reason})" for one in study.amendments.all()
        )
        or _("none"),
        _("Interim looks"): "; ".join(
            f"{date_format(one.at, 'j M Y')} ({one.reason})" for one in study.looks.all()
        )
        or _("none"),
    }
    note = _(
        "For GRRAS, STARD-AI, CLAIM and TRIPOD+AI. Ethics approval, registration, funding and the reason for "
        "the sample size are the authors' to add."
    )
    return table(
        "guidelines",
        _("Further facts for the reporting guidelines"),
        [_("Item"), _("Fact")],
        list(facts.items()),
        note,
    )


def _threshold_label(analysis: Analysis, model: Predictor) -> str:
    if analysis.filters.miss_cost:
        return _("%(threshold).3g, chosen afterwards: exploratory")
    if model.pk != analysis.study.model_id:
        return _("%(threshold).3g, the model's own; the study did not fix it in advance")
    if analysis.study.amendments.filter(of_comparison=True).exists():
        return _("%(threshold).3g, as amended")
    return _("%(threshold).3g, fixed before any reading")


def _demographics(found: QuerySet[Patient]) -> str:
    patients = list(found.select_related("site"))
    if not patients:
        return _("none")
    ages = [one.age for one in patients if one.age is not None]
    parts = [
        str(len(patients)),
        _("median age %(age)g") % {"age": median(ages)} if ages else _("age not recorded"),
    ]
    for counts in (
        Counter(one.get_sex_display() or _("sex not recorded") for one in patients),
        Counter(one.site.name for one in patients),
    ):
        parts.append(", ".join(f"{name} {number}" for name, number in counts.most_common()))
    return "; ".join(parts)
