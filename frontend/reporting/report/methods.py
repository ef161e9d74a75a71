"""The methods paragraphs, written from what the study and its models really did."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from classifier.services.training.experiments import SAMPLE_NAMES, model_title
from frontend.reporting import study_design
from frontend.reporting.results.analysis import Analysis
from frontend.reporting.results.headline import headline
from frontend.reporting.training_record import protocol_in_words
from raters.models import Aid, Comparison, StudyUnit
from raters.stats import AIDED, UNAIDED, Standard
from raters.stats.codes import MISSING


def paragraphs(analysis: Analysis) -> list[tuple[str, str]]:
    parts = {_("Cases"): _cases, _("Reading"): _reading, _("Models"): _models, _("Statistics"): _statistics}
    return [(title, text) for title, write in parts.items() if (text := " ".join(write(analysis)))]


def reference_sources(analysis: Analysis) -> str:
    sources = Counter(
        entry.reference_source or _("not recorded") for entry in analysis.entries if entry.reference
    )
    return "; ".join(f"{source} ({count})" for source, count in sources.most_common(6)) or _("no reference")


def _cases(analysis: Analysis) -> Iterator[str]:
    study, units = analysis.study, analysis.ratings.table.units
    names = {StudyUnit.CASE: _("cases"), StudyUnit.IMAGE: _("images"), StudyUnit.REGION: _("regions")}
    yield _(
        "The analysis covers %(count)d %(units)s of %(patients)d patients (sites: %(sites)s). Selection: "
        "%(chosen)s."
    ) % {
        "count": len(units),
        "units": names[StudyUnit(study.unit)],
        "patients": len({unit.patient for unit in units}),
        "sites": ", ".join(sorted({unit.site for unit in units})),
        "chosen": study_design.chosen(study),
    }
    if any(entry.reference for entry in analysis.entries):
        text = _(
            "The reference standard was fixed when the study opened, on %(day)s. Its sources: %(sources)s."
        )
        yield text % {
            "day": date_format(study.opened_at or study.created_at, "j F Y"),
            "sources": reference_sources(analysis),
        }
        if study.unit == StudyUnit.REGION:
            yield _("A region whose label has a grade took that grade as its reference.")
    if departures := analysis.lens.departures:
        yield _("This report departs from the planned analysis: %(how)s.") % {"how": "; ".join(departures)}


def _reading(analysis: Analysis) -> Iterator[str]:
    """From the reads that were made, which may be fewer than were planned."""
    study, table, panel = analysis.study, analysis.ratings.table, analysis.panel
    active = {row.rater for row in table.rows}
    raters = [rater for name, rater in analysis.ratings.raters.items() if name in active]
    here = sum(bool(rater.user_id) for rater in raters)
    unaided = {one.round for one in table.sittings if one.condition == UNAIDED}
    aided = any(one.condition == AIDED for one in table.sittings)
    each = (panel.grades[panel.humans] != MISSING).sum(axis=0)
    values = {
        "here": here,
        "elsewhere": len(raters) - here,
        "idle": len(analysis.ratings.raters) - len(raters),
        "seen": study_design.seen(study),
        "scale": ", ".join(study.scale),
        "mapping": analysis.mapping,
        "features": len(study.checklist),
        "each": study.raters_per_case,
        "fewest": each.min(initial=len(raters)),
        "most": each.max(initial=0),
        "practice": study.practice,
        "rounds": len(unaided),
        "planned": study.unaided_rounds,
        "repeats": sum(row.repeat > 0 for row in table.rows),
        "days": study.washout_days,
    }
    said = (
        (
            here,
            _(
                "Raters (n = %(here)d) read independently in a browser, each in a random order of their own "
                "and under random aliases. They saw %(seen)s, and were shown neither the reference nor each "
                "other's answers."
            ),
        ),
        (values["elsewhere"], _("Raters who read elsewhere (n = %(elsewhere)d) had their reads imported.")),
        (values["idle"], _("Others who were enrolled (n = %(idle)d) gave no read.")),
        (True, _("The grades were %(scale)s, or “cannot assess”. %(mapping)s")),
        (study.checklist, _("Raters could tick features from a list of %(features)d.")),
        (study.raters_per_case, _("A balanced split was to give each case to %(each)d raters.")),
        (values["fewest"] != values["most"], _("Each case was read by %(fewest)d to %(most)d raters.")),
        (
            study.practice,
            _("Practice cases (n = %(practice)d) came first, with feedback, and are not analysed."),
        ),
        (study.unaided_rounds > 1, _("Of %(planned)d planned unaided rounds, %(rounds)d had reads.")),
        (values["repeats"], _("Hidden repeats (n = %(repeats)d reads) were mixed into the rounds.")),
        (
            aided and study.aid == Aid.AFTER,
            _(
                "In the last round, once an answer was locked, the rater saw the model's held-out call, "
                "score and heat map, and answered again."
            ),
        ),
        (
            aided and study.aid == Aid.ALONGSIDE,
            _("In a further round, raters saw the model's held-out call, score and heat map as they read."),
        ),
        (study.aid != Aid.NONE and not aided, _("Aided reading was planned, but none took place.")),
        (
            len({one.round for one in table.sittings}) > 1,
            _("A washout of %(days)d days was enforced for each rater and case."),
        ),
    )
    yield from (text % values for applies, text in said if applies)
    if consensus := study.consensuses.first():
        text = _(
            "Consensus version %(version)d rests on rulings (n = %(ruled)d), made with the raters' names "
            "hidden, and otherwise on %(method)s."
        )
        yield text % {
            "version": consensus.version,
            "ruled": consensus.grades.filter(adjudicated=True).count(),
            "method": consensus.get_method_display(),
        }


def _models(analysis: Analysis) -> Iterator[str]:
    for row in analysis.models:
        model = analysis.ratings.models[name := analysis.panel.names[row]]
        plan = model.choices
        yield _(
            "“%(name)s” (method: %(recipe)s) was trained on %(samples)s of %(size)d px (testing: "
            "%(protocol)s). It calls positive where the %(aggregation)s score reaches %(threshold).3g."
        ) % {
            "name": name,
            "recipe": model_title(plan),
            "samples": str(SAMPLE_NAMES[plan.samples]).lower(),
            "size": plan.size,
            "protocol": protocol_in_words(plan, model.split.fold_count).lower(),
            "aggregation": plan.aggregation,
            "threshold": analysis.ratings.thresholds[name],
        }
    if analysis.models:
        yield _("Every prediction came from a fit that had not seen that patient in training or tuning.")


def _statistics(analysis: Analysis) -> Iterator[str]:
    study, units = analysis.study, analysis.ratings.table.units
    if study.comparison == Comparison.NONE:
        yield _("No primary comparison was fixed in advance, so all results are exploratory.")
    else:
        amended = study.amendments.filter(of_comparison=True).exists()
        text = (
            _("The primary comparison, as amended, was: %(what)s.")
            if amended
            else _("The primary comparison, fixed before any reading, was: %(what)s.")
        )
        yield text % {"what": study_design.primary(study)}
        yield headline(analysis).standing or _("All other results are exploratory.")
    if not analysis.lens.sitting:
        yield _("Unless stated, each rater's first unaided read of a case is used.")
    if analysis.has_standard:
        yield _("Calls were scored against %(standard)s.") % {"standard": analysis.standard_name}
        if analysis.panel.standard in (Standard.MAJORITY, Standard.DAWID_SKENE):
            yield _("A rater's own read was no part of their standard.")
        yield (
            _("“Cannot assess” counts as wrong.")
            if analysis.panel.declined_is_wrong
            else _("“Cannot assess” is left out, and also reported as wrong.")
        )
        yield _(
            "Intervals are two-sided 95%: Wilson's for proportions and F1; DeLong's for AUC, widened to "
            "Newcombe's score interval below 40 patients a class; and for D a seeded bootstrap of patients, "
            "or combined Wilson limits where errors are few. Pairs were compared on their shared cases by "
            "exact McNemar and paired DeLong tests, with Bonett and Price's intervals and Holm's correction."
        )
        if analysis.models or study.aid != Aid.NONE:
            yield _(
                "The panel was compared by the Obuchowski-Rockette method with jackknife covariances, with "
                "readers and cases random."
            )
    yield _(
        "Agreement is given as Cohen's and Fleiss' kappa, Gwet's AC and Krippendorff's alpha, the last three "
        "with Gwet's standard errors."
    )
    if len({unit.patient for unit in units}) < len(units):
        yield _(
            "Some patients gave several cases, so intervals and tests cluster by patient; McNemar's test "
            "then becomes an exact sign-flip test of each patient's net difference."
        )
    yield _("Computed with oralsite %(version)s.") % {"version": version("oralsite")}
