"""A model's grades, from its probabilities to the dashboard, the report and the ratings table."""

import csv
import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from classifier.models import Predictor
from frontend.reporting.results.dashboard import Dashboard
from frontend.reporting.results.sections import SECTIONS, blocks_of
from oralsite.refusal import Refusal
from raters.analysis.cases import answer_of
from raters.analysis.filters import Filters
from raters.analysis.grades import confusions, kappas_with_declined_as_wrong, weighted_kappas
from raters.analysis.study import Analysis
from raters.models import Study
from raters.services.design.drafts import draft_study, revise_draft
from raters.services.design.opening import open_study
from tests.frontend.reporting.reports import Report
from tests.raters.graded import (
    GRADES,
    MILD,
    NONE,
    SEVERE,
    accept,
    add_graded_model,
    add_imported_model,
    add_validation,
    give_five_grades,
)
from tests.raters.studies import add_cases, add_model, closed_study

TRUTH, MODEL, ANA, BEN = (
    [GRADES[int(one)] for one in places]
    for places in ("0011223344", "0111233344", "0021214243", "1010223434")
)
ON_KAPPA = {"comparison": "model", "measure": "weighted_kappa"}


def kappa(given, truth=TRUTH):
    return pytest.approx(cohen_kappa_score(truth, given, labels=GRADES, weights="quadratic"))


def said(study, row=2, **filters):
    analysis = Analysis(study, Filters(**filters))
    return [answer_of(analysis, row, place).text for place in range(len(analysis.entries))]


@pytest.fixture
def cases(project):
    give_five_grades(project)
    return add_cases(project, *TRUTH[:6]) + add_cases(project, *TRUTH[6:], site="South")


@pytest.fixture
def model(project, cases):
    return add_graded_model(project, dict(zip(cases, MODEL, strict=True)))


@pytest.fixture
def reads(rater, other):
    return {rater: ANA, other: BEN}


def test_models_of_each_kind_stand_beside_the_raters(project, cases, model, reads, lead, as_user, tmp_path):
    add_imported_model(project, dict(zip(cases, BEN, strict=True)), "predicted grade", name="Grader")
    add_imported_model(project, dict(zip(cases, range(10), strict=True)), "score", threshold=3)
    add_model(project, dict.fromkeys(cases, 0.7))
    study = closed_study(project, reads, model=model, margin=10, **ON_KAPPA)
    analysis = Analysis(study, Filters())
    kappas = [one.value for one in weighted_kappas(analysis).values()]
    assert kappas == [kappa(ANA), kappa(BEN), kappa(MODEL), kappa(BEN), None, None]
    matrices = confusions(analysis)
    assert (matrices[2].counts[2].tolist(), matrices[5].counts.tolist()) == (
        [0, 0, 1, 1, 0],
        [[0, 2], [0, 8]],
    )

    blocks = {one.key: one for name in SECTIONS for one in blocks_of(Dashboard(analysis), name)}
    table = {row[0].text: row for row in blocks["weighted-kappa"].rows}
    gap = kappas[2] - (kappas[0] + kappas[1]) / 2
    assert table["Ordinal"][2].value.value == pytest.approx(gap)
    assert "only tells positive from negative" in table["Probe"][1].detail
    assert "“Vendor” has no weighted kappa" in blocks["grades"].note
    pairs = {(row[0].text, row[1].text): row[2].value.value for row in blocks["pairs-weighted_kappa"].rows}
    assert (len(pairs), pairs["Ordinal", "Rater A"]) == (6, pytest.approx(kappas[2] - kappas[0]))

    report = Report(study)
    assert report.headline.primary
    assert report.headline.sentence.startswith(
        f"Weighted kappa: “Ordinal” scored {gap:.2f} above the 2 raters"
    )
    assert "at a margin of 0.1 in kappa" in report.headline.detail
    assert "Its measure was Cohen's kappa on the grades, with quadratic weights." in report.methods

    browser = as_user(lead)
    page = browser.get(reverse("results-case", args=[study.pk, analysis.entries[0].pk])).text
    assert "Score 0.40, positive from 0.5 · none: 60% · mild: 10%" in page.replace("\N{NO-BREAK SPACE}", " ")
    assert "nan" not in page.lower().split()
    (sheet := tmp_path / "ratings.csv").write_bytes(
        browser.get(f"/api/studies/{study.pk}/ratings.csv").getvalue()
    )
    rows = csv.DictReader(io.StringIO(sheet.read_text(encoding="utf-8-sig")))
    last = [one for one in rows if one["rater"] == "Ordinal"][-1]
    assert (last["rating"], last["p_carcinoma"], last["p_none"]) == ("carcinoma", "0.6", "0.1")
    scale = ["--scale", ",".join(GRADES), "--positive", ",".join(GRADES[1:])]
    call_command("stats", str(sheet), *scale, "--json", stdout=(out := io.StringIO()))
    here, back = browser.get(f"/api/studies/{study.pk}/statistics/").json(), json.loads(out.getvalue())
    assert [one["weighted_kappa"]["value"] for one in back["raters"].values()] == kappas
    assert back["raters"] == here["raters"]
    gaps = [one["model_less_raters"]["Ordinal"]["weighted_kappa"]["difference"] for one in (here, back)]
    assert gaps[1]["ci95"] == pytest.approx(gaps[0]["ci95"])


def test_weighted_kappa_is_refused_as_the_measure_where_there_is_none(project, cases, model):
    def refusal(**design):
        with pytest.raises(Refusal) as refused:
            draft_study(project=project, name="Grades", actor=None, **ON_KAPPA, **design)
        return str(refused.value)

    assert "only tells positive from negative" in refusal(model=add_model(project, {cases[0]: 0.7}))
    assert "all the reference grades" in refusal(model=model, scale=["low", "high"], positive=["high"])
    model.grades = ["benign", *GRADES[1:]]
    assert "not on the study's form" in refusal(model=model)


def test_grades_follow_the_studys_spelling_and_sides(project, model, reads):
    capitals = [one.title() for one in GRADES]
    Predictor.objects.filter(pk=model.pk).update(grades=capitals, scale=capitals, positive=capitals[1:])
    study = closed_study(project, reads, positive=GRADES[3:])
    assert said(study) == MODEL
    assert Analysis(study, Filters()).panel.scores[2, [3, 9]].tolist() == pytest.approx([0.2, 0.7])
    assert "these grades together: severe, carcinoma." in Report(study).caveats

    # As the first release stored it: the model calls its own sides.
    study.keeps_model_sides = True
    assert said(study) == ["negative"] + ["positive"] * 9


def test_five_grades_are_read_as_low_or_high_risk(project, model, rater):
    form = {"scale": ["low", "high"], "positive": ["high"], "reference_positive": GRADES[3:]}
    study = closed_study(project, {rater: ["low"] * 6 + ["high"] * 4}, **form)
    assert said(study, 1) == ["low"] * 5 + ["high"] * 5
    assert [one.performance.accuracy.value for one in Analysis(study, Filters()).scores.values()] == [1, 0.9]
    assert "These reference grades counted as positive: severe, carcinoma." in Report(study).methods


def test_an_unfamiliar_case_is_cannot_assess_and_nothing_after_closing_moves_a_study(
    project, cases, reads, south
):
    model = add_graded_model(project, dict(zip(cases[:6], MODEL, strict=False)))
    validation = add_validation(model, dict.fromkeys(cases[6:9], SEVERE), unfamiliar=[cases[6]])
    study = closed_study(project, reads, model=model, **ON_KAPPA)
    at_closing, report = said(study), Report(study)
    assert at_closing[6:] == ["call withheld", SEVERE, SEVERE, "no prediction"]
    assert "withheld its call on 1 case" in report.caveats
    strict = kappas_with_declined_as_wrong(Analysis(study, Filters()))
    assert strict[2].value == kappa([*MODEL[:6], NONE, SEVERE, SEVERE], TRUTH[:9])
    assert "the model withheld its call: 1." in report.headline.detail

    accept(validation, south)
    add_validation(model, {cases[9]: MILD})
    model.operating_points.create(name="Strict", threshold=0.95)
    assert (said(study), Report(study).headline) == (at_closing, report.headline)
    assert "dates from after the closing" in Report(study).caveats
    assert said(study, with_later_validations=True)[6:] == [SEVERE, SEVERE, SEVERE, MILD]
    assert not Report(study, with_later_validations=True).headline.primary


def test_a_model_that_is_first_validated_after_closing_joins_as_it_was_then(project, cases, reads):
    model = add_graded_model(project, {cases[0]: NONE})
    study = closed_study(project, reads, selection={"sites": [cases[9].patient.site_id]})
    add_validation(model, dict.fromkeys(cases[6:9], SEVERE))
    add_validation(model, {cases[9]: MILD})
    assert said(study) == [SEVERE, SEVERE, SEVERE, "no prediction"]
    add_imported_model(project, dict(zip(cases, BEN, strict=True)), "predicted grade")
    assert said(study, 3) == BEN[6:]


@pytest.mark.parametrize(("typed", "frozen"), [(None, 0.3), (0.5, 0.5)])
def test_opening_freezes_the_operating_point_in_force_unless_one_was_typed(project, model, typed, frozen):
    study = draft_study(project=project, name="Grades", actor=None, model=model, threshold=typed)
    model.operating_points.create(name="Screening", threshold=0.3)
    revise_draft(study=study, name="Renamed")
    open_study(study=study, actor=None)
    model.operating_points.create(name="Strict", threshold=0.95)
    assert Study.objects.get().threshold == frozen
