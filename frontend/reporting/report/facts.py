"""What reporting guidelines ask about the cases, the raters and their reads."""

from collections import Counter

from django.utils.translation import gettext as _

from frontend.reporting import study_design
from frontend.reporting.blocks import Cell, Table, count, table
from frontend.reporting.numbers import long_date
from frontend.reporting.report.cases import listed, when_frozen
from frontend.reporting.results.dashboard import Dashboard
from raters import clinical
from raters.analysis.history.missing import ReadCount
from raters.analysis.history.record import History
from raters.analysis.study import Analysis
from raters.analysis.subgroups import group_of, groups_of
from raters.models import StudyUnit, StudyView
from raters.stats import Standard
from raters.stats.codes import DECLINED


def flow(analysis: Analysis) -> Table:
    study, panel, counts = analysis.study, analysis.panel, analysis.study.flow
    excluded = Counter(study.cases.exclude(exclusion_reason="").values_list("exclusion_reason", flat=True))
    inside, excluded_for = study.cases.scored().count(), _("Excluded: %(reason)s")
    added = study.cases.exclude(added_at=None).count()
    unscored = _("Without a reference") if panel.standard is Standard.REFERENCE else _("Without a consensus")
    graded = (panel.grades[panel.humans] >= 0).any(axis=0)
    eligible = {
        StudyUnit.CASE: _("Remaining cases"),
        StudyUnit.IMAGE: _("Images of the remaining cases, counted from here on"),
        StudyUnit.REGION: _("Regions of the remaining cases, counted from here on"),
    }
    steps = [
        (_("Cases in the project at opening"), counts["cases"], 0),
        *(
            (excluded_for % {"reason": analysis.quoted(reason)}, number, -1)
            for reason, number in counts["excluded"].items()
        ),
        (_("Nothing to show"), counts["nothing_to_show"], -1),
        (eligible[StudyUnit(study.unit)], counts["possible"], 0),
        (_("Outside the study's filters"), counts["filtered_out"], -1),
        (_("Not sampled"), counts["not_sampled"], -1),
        (_("Given up for practice"), counts["for_practice"], -1),
        (_("In the study at opening"), counts["chosen"], 0),
        (_("Erased since"), counts["chosen"] + added - inside - excluded.total(), -1),
        (_("Added by amendment"), added, 1),
        *(
            (excluded_for % {"reason": analysis.quoted(reason)}, number, -1)
            for reason, number in excluded.items()
        ),
        (_("Outside this report's filters"), inside - len(panel.patients), -1),
        (_("Graded by no rater"), int((~graded).sum()), -1),
        (_("Graded by a rater"), int(graded.sum()), 0),
        (unscored, int((graded & (panel.truth() < 0)).sum()), -1),
        (_("Scored"), int((graded & (panel.truth() >= 0)).sum()), 0),
    ]
    rows: list[list[object]] = [
        ["", name, f"{'+' if sign > 0 else '−'}{number:,}"] if sign else [name, "", count(number)]
        for name, number, sign in steps
        if number or not sign
    ]
    note = _("Only the reads that the results use count here. “Cannot assess” is not a grade.")
    return table("flow", _("The flow of cases"), [_("Stage"), _("Change"), _("Number")], rows, note)


def cohort(history: History) -> Table:
    analysis = history.analysis
    units = {StudyUnit.CASE: _("Cases"), StudyUnit.IMAGE: _("Images"), StudyUnit.REGION: _("Regions")}
    truth, cases = analysis.panel.truth(), analysis.entries
    sides = {
        _("Positive"): truth == 1,
        _("Negative"): truth == 0,
        _("No reference") if analysis.panel.standard is Standard.REFERENCE else _("No consensus"): truth < 0,
        _("All"): truth < 2,
    }
    columns = {
        name: [case for case, kept in zip(cases, side, strict=True) if kept]
        for name, side in sides.items()
        if side.any()
    }
    rows: list[list[object]] = [
        [units[StudyUnit(analysis.study.unit)], "", *(count(len(some)) for some in columns.values())],
        [
            _("Patients"),
            "",
            *(count(len({case.patient_number for case in some})) for some in columns.values()),
        ],
    ]
    sites = [(name, name) for name in sorted({case.site.name for case in cases})]
    traits = [(one.name, one.heading, groups_of(one)) for one in clinical.traits_in(analysis.study)]
    for trait, heading, groups in [("site", _("Site"), sites), *traits]:
        counts = [
            Counter(case.site.name if trait == "site" else group_of(case, trait) for case in some)
            for some in columns.values()
        ]
        present = [(key, name) for key, name in groups if any(one[key] for one in counts)]
        for place, (key, name) in enumerate(present):
            title = "" if place else heading
            rows.append([title, name, *(f"{one[key]} ({one[key] / one.total():.0%})" for one in counts)])
    return table(
        "cohort",
        _("The cohort"),
        [_("Trait"), _("Group"), *columns],
        rows,
        " ".join([_("Percentages are of the first row."), when_frozen(history.cases)]),
    )


def raters(dashboard: Dashboard) -> Table:
    analysis = dashboard.analysis
    rows: list[list[object]] = []
    for row, rater in enumerate(analysis.ratings.raters.values()):
        grades = analysis.panel.grades[row]
        notes = [_("joined late")] * bool(rater.joined_at) + [_("withdrew")] * bool(rater.withdrawn_at)
        rows.append(
            [
                dashboard.who(row),
                rater.get_training_display() or _("not recorded"),
                "–" if rater.years is None else str(rater.years),
                *(count(int(one.sum())) for one in (grades >= 0, grades == DECLINED)),
                ", ".join(notes),
            ]
        )
    columns = [_("Rater"), _("Training"), _("Years"), _("Graded"), _("Cannot assess"), _("Notes")]
    note = _("The counts are of cases, in the reads that the results use.")
    return table("raters", _("The raters"), columns, rows, note)


def reads(dashboard: Dashboard, history: History) -> Table:
    def cells(one: ReadCount) -> list[Cell]:
        return [count(number) for number in (one.due, one.made, one.imported, one.missing)]

    counts, rounds = history.counts, {one.number: str(one) for one in dashboard.analysis.study.rounds.all()}
    rows: list[list[object]] = [[_("All reads"), *cells(counts.total)]]
    if len(counts.by_round) > 1:
        rows += [[rounds[number], *cells(one)] for number, one in counts.by_round.items()]
    rows += [[dashboard.who(row), *cells(one)] for row, one in enumerate(counts.by_rater.values())]
    note = _(
        "Due is every read that the design asked of a rater, in every round, unless another rater took it "
        "over; and any further read that was imported. Practice and excluded cases are not counted."
    )
    columns = [_("Round or rater"), _("Due"), _("Made"), _("Of those, imported"), _("Missing")]
    return table("reads", _("The reads"), columns, rows, note)


def amendments(history: History) -> list[Table]:
    unclear = dict.fromkeys(history.comparison.doubtful_amendments, _("not recorded"))
    rows: list[list[object]] = [
        [
            long_date(one.at),
            one.change,
            history.analysis.quoted(one.reason),
            _("yes") if one.after_answers else unclear.get(one.pk, _("no")),
        ]
        for one in history.analysis.study.amendments.all()
    ]
    columns = [_("Date"), _("Change"), _("Reason"), _("Answers could be seen")]
    return [table("amendments", _("The amendments"), columns, rows)] if rows else []


def guidelines(history: History) -> Table:
    analysis, reading = history.analysis, history.reading
    study, shown = analysis.study, {entry.pk for entry in analysis.entries}
    views = StudyView.objects.filter(study_case__study=study).values_list("study_case", "device")
    devices = Counter(device for entry, device in views if entry in shown)
    days = {
        "opened": study.opened_at and long_date(study.opened_at),
        "closed": study.closed_at and long_date(study.closed_at),
    }
    dates = (
        _("Opened on %(opened)s, and closed on %(closed)s")
        if study.closed_at
        else _("Opened on %(opened)s, and still open")
    )
    facts = {
        _("Dates"): dates % days,
        _("Selection"): study_design.how_chosen(study),
        _("What raters could see in oralsite"): study_design.what_raters_see(study)
        if reading.here.reads
        else _("No read was made in oralsite"),
        _("How the reference was made"): listed(history.cases.sources) or _("no reference"),
        _("Camera or scanner, by picture"): listed(dict(devices.most_common())) or _("none"),
        _("Indeterminate reads"): _("%(cannot_assess)d of %(reads)d") % vars(reading),
        _("Missing reads"): _("%(missing)d of %(due)d") % vars(history.counts.total),
        _("Primary comparison, as it stands"): study_design.primary_comparison(study),
        _("Amendments"): str(history.comparison.amendments or _("none")),
        _("Interim looks"): "; ".join(
            f"{long_date(one.at)} ({history.analysis.quoted(one.reason)})" for one in study.looks.all()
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
