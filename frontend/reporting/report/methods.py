"""The methods paragraphs, written from what the study and its models really did."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.plans.recipes import SampleKind
from classifier.plans.votes import Aggregation
from classifier.services.predictors.origins import training_of
from classifier.services.training.experiments import model_title
from frontend.reporting import study_design
from frontend.reporting.results.dashboard import Dashboard
from frontend.reporting.training_record import protocol_in_words
from raters import clinical
from raters.analysis.headline import headline
from raters.analysis.labels import SCORED_AGAINST, sides_in_words
from raters.analysis.study import Analysis
from raters.models import Aid, Comparison, ConsensusMethod, Measure, Shown, Study, StudyUnit
from raters.stats import AIDED, UNAIDED, Standard
from raters.stats.codes import MISSING


def paragraphs(dashboard: Dashboard) -> list[tuple[str, str]]:
    analysis = dashboard.analysis
    parts = {
        _("Cases"): _cases(analysis, dashboard.departures),
        _("Reading"): [*_raters(analysis), *_form(analysis), *_rounds(analysis), *_consensus(analysis)],
        _("Models"): _models(analysis),
        _("Statistics"): _statistics(analysis),
    }
    return [(title, text) for title, sentences in parts.items() if (text := " ".join(sentences))]


def reference_sources(analysis: Analysis) -> str:
    sources = Counter(
        entry.reference_source or _("not recorded") for entry in analysis.entries if entry.reference
    )
    return "; ".join(f"{source} ({count})" for source, count in sources.most_common(6)) or _("no reference")


def _cases(analysis: Analysis, departures: list[str]) -> Iterator[str]:
    study, units = analysis.study, analysis.ratings.table.units
    count, patients = len(units), len({unit.patient for unit in units})
    covers = {
        StudyUnit.CASE: ngettext(
            "The analysis covers %(count)d case.", "The analysis covers %(count)d cases.", count
        ),
        StudyUnit.IMAGE: ngettext(
            "The analysis covers %(count)d image.", "The analysis covers %(count)d images.", count
        ),
        StudyUnit.REGION: ngettext(
            "The analysis covers %(count)d region.", "The analysis covers %(count)d regions.", count
        ),
    }
    yield covers[StudyUnit(study.unit)] % {"count": count}
    if units:
        yield ngettext(
            "The material is from %(count)d patient (sites: %(sites)s).",
            "The material is from %(count)d patients (sites: %(sites)s).",
            patients,
        ) % {"count": patients, "sites": ", ".join(sorted({unit.site for unit in units}))}
    yield study_design.how_chosen(study)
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
    if departures:
        yield _("This report departs from the planned analysis. Its filters: %(filters)s.") % {
            "filters": "; ".join(departures)
        }


def _raters(analysis: Analysis) -> Iterator[str]:
    """From the reads that were made, which may be fewer than were planned."""
    active = {row.rater for row in analysis.ratings.table.rows}
    raters = [rater for name, rater in analysis.ratings.raters.items() if name in active]
    if here := sum(bool(rater.user_id) for rater in raters):
        yield _(
            "Raters (n = %(count)d) read independently in a browser, each in a random order of their own "
            "and under random aliases. They were shown neither the reference nor each other's answers."
        ) % {"count": here}
        yield from _shown(analysis.study)
    if elsewhere := len(raters) - here:
        yield _("Raters who read elsewhere (n = %(count)d) had their reads imported.") % {"count": elsewhere}
    if idle := len(analysis.ratings.raters) - len(raters):
        yield _("Others who were enrolled (n = %(count)d) gave no read.") % {"count": idle}
    if planned := analysis.study.raters_per_case:
        yield ngettext(
            "A balanced split was to give each case to %(count)d rater.",
            "A balanced split was to give each case to %(count)d raters.",
            planned,
        ) % {"count": planned}
    each = (analysis.panel.grades[analysis.panel.humans] != MISSING).sum(axis=0)
    fewest, most = int(each.min(initial=len(raters))), int(each.max(initial=0))
    if fewest != most:
        yield ngettext(
            "Each case was read by %(fewest)d to %(most)d rater.",
            "Each case was read by %(fewest)d to %(most)d raters.",
            most,
        ) % {"fewest": fewest, "most": most}


def _shown(study: Study) -> Iterator[str]:
    if study.unit == StudyUnit.REGION:
        yield _("They saw a crop around the region.")
    else:
        yield _("They saw the cutouts.") if study.shown == Shown.CUTOUTS else _("They saw whole images.")
    if study.guides:
        yield _("Outlines were shown, without their labels.")
    if study.clinical:
        yield _("Clinical details shown: %(names)s.") % {
            "names": "; ".join(map(clinical.label, study.clinical))
        }


def _form(analysis: Analysis) -> Iterator[str]:
    study = analysis.study
    yield _("The grades were %(scale)s, or “cannot assess”.") % {"scale": ", ".join(study.scale)}
    yield sides_in_words(analysis.ratings.table)
    if study.checklist:
        yield _("Raters could tick features from a list of %(count)d.") % {"count": len(study.checklist)}


def _rounds(analysis: Analysis) -> Iterator[str]:
    study, table = analysis.study, analysis.ratings.table
    if study.practice:
        yield _("Practice cases (n = %(count)d) came first, with feedback, and are not analysed.") % {
            "count": study.practice
        }
    if study.unaided_rounds > 1:
        read = len({one.round for one in table.sittings if one.condition == UNAIDED})
        yield ngettext(
            "Of %(planned)d planned unaided round, %(read)d had reads.",
            "Of %(planned)d planned unaided rounds, %(read)d had reads.",
            study.unaided_rounds,
        ) % {"planned": study.unaided_rounds, "read": read}
    if repeats := sum(row.repeat > 0 for row in table.rows):
        yield ngettext(
            "Hidden repeats (n = %(count)d read) were mixed into the rounds.",
            "Hidden repeats (n = %(count)d reads) were mixed into the rounds.",
            repeats,
        ) % {"count": repeats}
    if study.aid != Aid.NONE and not any(one.condition == AIDED for one in table.sittings):
        yield _("Aided reading was planned, but none took place.")
    elif study.aid == Aid.AFTER:
        yield _(
            "In the last round, once an answer was locked, the rater saw the model's held-out call, "
            "score and heat map, and answered again."
        )
    elif study.aid == Aid.ALONGSIDE:
        yield _("In a further round, raters saw the model's held-out call, score and heat map as they read.")
    if len({one.round for one in table.sittings}) > 1:
        yield ngettext(
            "A washout of %(days)d day was enforced for each rater and case.",
            "A washout of %(days)d days was enforced for each rater and case.",
            study.washout_days,
        ) % {"days": study.washout_days}


def _consensus(analysis: Analysis) -> Iterator[str]:
    if not (consensus := analysis.study.consensuses.first()):
        return
    if consensus.method == ConsensusMethod.MAJORITY:
        sentence = _(
            "Consensus version %(version)d rests on rulings (n = %(ruled)d), made with the raters' names "
            "hidden, and otherwise on the majority."
        )
    else:
        sentence = _(
            "Consensus version %(version)d rests on rulings (n = %(ruled)d), made with the raters' names "
            "hidden, and otherwise on Dawid-Skene."
        )
    yield sentence % {
        "version": consensus.version,
        "ruled": consensus.grades.filter(adjudicated=True).count(),
    }


def _models(analysis: Analysis) -> Iterator[str]:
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
    for row in analysis.models:
        model, name = training_of(analysis.model_in(row)), analysis.panel.names[row]
        if model is None:
            text = _("“%(name)s” was not trained here. It calls positive from a score of %(threshold).3g.")
            yield text % {"name": name, "threshold": analysis.ratings.thresholds[name]}
            continue
        plan = model.plan
        yield trained[plan.samples] % {"name": name, "size": plan.size, "method": model_title(plan)}
        yield _("Testing: %(protocol)s.") % {"protocol": protocol_in_words(plan, model.split.fold_count)}
        yield calls[plan.aggregation] % {"threshold": analysis.ratings.thresholds[name]}
    if analysis.models and all(training_of(analysis.model_in(row)) for row in analysis.models):
        yield _("Every prediction came from a fit that had not seen that patient in training or tuning.")


def _primary_comparison(study: Study) -> Iterator[str]:
    if study.comparison == Comparison.MODEL:
        yield _("The primary comparison was of the model against the raters.")
    else:
        yield _("The primary comparison was of the raters with the model's help against without.")
    measures = {
        Measure.ACCURACY: _("Its measure was accuracy."),
        Measure.BALANCED_ACCURACY: _("Its measure was balanced accuracy."),
        Measure.SENSITIVITY: _("Its measure was sensitivity."),
        Measure.SPECIFICITY: _("Its measure was specificity."),
        Measure.AUC: _("Its measure was the AUC."),
    }
    yield measures[Measure(study.measure)]
    if study.margin:
        yield _("Its non-inferiority margin was %(points)g points.") % {"points": study.margin}
    amended = study.amendments.filter(of_comparison=True).exists()
    yield _("It was set by an amendment.") if amended else _("It was fixed before any reading.")


def _statistics(analysis: Analysis) -> Iterator[str]:
    study, units = analysis.study, analysis.ratings.table.units
    if study.comparison == Comparison.NONE:
        yield _("No primary comparison was fixed in advance, so all results are exploratory.")
    else:
        yield from _primary_comparison(study)
        yield headline(analysis).standing or _("All other results are exploratory.")
    if not analysis.filters.sitting:
        yield _("Unless stated, each rater's first unaided read of a case is used.")
    if analysis.has_standard:
        yield str(SCORED_AGAINST[analysis.panel.standard])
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
