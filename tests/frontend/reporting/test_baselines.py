from classifier.models import Learner
from frontend.reporting.report.outline import outline
from frontend.reporting.results.dashboard import Dashboard
from raters.analysis.filters import Filters
from raters.analysis.study import Analysis
from tests.raters.studies import H, S, add_cases, add_model, closed_study

TRUTH = [H, S] * 6


def test_the_report_sets_a_model_beside_its_baselines_and_warns(project, rater):
    cases = add_cases(project, *TRUTH, *TRUTH)
    model = add_model(project, {case: 0.2 + 0.6 * (case.reference == S) for case in cases})
    for learner, right in ((Learner.COLOUR, 12), (Learner.SITE, 24)):
        fit = model.fits.create(learner=learner, fold=1)
        for place, sample in enumerate(model.dataset.samples.all()):
            fit.predictions.create(
                sample=sample, score=float((sample.case.reference == S) == (place < right))
            )
    report = outline(Dashboard(Analysis(closed_study(project, {rater: TRUTH}), Filters())))
    [table] = [one for section in report.sections for _, one in section.blocks if one.key == "baselines"]
    assert [[cell.text for cell in row[1:5]] for row in table.rows] == [
        ["Colour only", "100.0", "50.0", "50.0"],
        ["Site only", "100.0", "100.0", "0.0"],
    ]
    [warning] = [one for one in report.caveats if one.startswith("Not shown to beat")]
    assert warning.startswith("Not shown to beat knowing the site alone on these cases: “Probe”.")
