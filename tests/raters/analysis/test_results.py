import pytest

from classifier.metrics.agreement.weights import Weights
from raters.analysis import accuracy, comparisons, grades, variability
from raters.analysis.accuracy import GroupCall
from raters.analysis.cases import CaseFilter, Outcome, matching_places
from raters.analysis.filters import Filters
from raters.analysis.study import Analysis
from raters.services.closing.close import close_study
from raters.services.reading.reads import Answers, submit_read
from raters.stats import Kind
from raters.stats.usefulness import calibration
from tests.raters.studies import H, S, add_cases, add_study, assignments_of


@pytest.fixture
def analysis(study):
    return Analysis(study, Filters())


def test_accuracy_by_side_by_site_and_with_declined_reads(analysis):
    assert grades.confusions(analysis)[0].counts.tolist() == [[2, 1], [0, 2]]
    assert {site.name: rows[1].counts.fn for site, rows in accuracy.by_site(analysis).items()} == {
        "North": 1,
        "South": 0,
    }
    assert {row: one.counts.fn for row, one in accuracy.with_declined_as_wrong(analysis).items()} == {0: 1}
    assert calibration(analysis.panel, 2).brier.value == pytest.approx(0.55 / 6)
    assert accuracy.group_scores(analysis)[GroupCall.MAJORITY].ties == 2


def test_the_raters_spread_and_agreement(analysis):
    spread = variability.group_spreads(analysis)[Kind.HUMAN].by_measure["accuracy"]
    assert (spread.lowest, spread.highest) == pytest.approx((4 / 5, 5 / 6))
    assert variability.pair_kappas(analysis).on_calls[1, 2].value == pytest.approx(0.25)
    assert variability.panel_agreement(analysis).on_calls["percent_agreement"].value == pytest.approx(3 / 5)


def test_features_and_hidden_repeats(project, rater):
    add_cases(project, H, S, H, S, H, S)
    study = add_study(project, rater, checklist=["Ridges"], repeats=4)
    for assignment in assignments_of(study, rater):
        grade = assignment.study_case.reference
        submit_read(assignment=assignment, answers=Answers(grade, features=[0] if grade == S else []))
    close_study(study=study, actor=None)
    analysis = Analysis(study, Filters())
    [feature], [again] = variability.feature_agreement(analysis), variability.self_agreement(analysis)
    assert (feature.feature, feature.ticked.value) == ("Ridges", 0.5)
    assert (again.second.repeat, again.kappa[Weights.UNWEIGHTED].n) == (1, 4)
    assert sorted(matching_places(analysis, CaseFilter(feature=0))) == [1, 3, 5]


def test_too_many_pairs_are_cut_to_those_with_one_row(analysis, monkeypatch):
    def pairs(focus=None):
        return [(one.first, one.second) for one in comparisons.paired_differences(analysis, focus)]

    assert pairs() == [(2, 0), (2, 1), (0, 1)]
    monkeypatch.setattr(comparisons, "MOST_FOR_ALL_PAIRS", 2)
    assert (pairs(), pairs(0)) == ([(2, 0), (2, 1)], [(0, 1), (0, 2)])


@pytest.mark.parametrize(
    ("wanted", "places"),
    [
        (CaseFilter(0, Outcome.FALSE_ALARM), [1]),
        (CaseFilter(0, Outcome.LEFT_OUT), [5]),
        (CaseFilter(2, versus=0), [1, 4]),
        (CaseFilter(GroupCall.MAJORITY, Outcome.LEFT_OUT), []),
        (CaseFilter(GroupCall.MAJORITY, Outcome.MISSED), [2]),
        (CaseFilter(GroupCall.MAJORITY, Outcome.TRUE_POSITIVE), [2, 4, 5]),
    ],
)
def test_the_cases_behind_a_number(analysis, wanted, places):
    assert sorted(matching_places(analysis, wanted)) == places
