import pytest

from oralsite.refusal import Refusal
from raters.analysis.filters import Filters
from raters.analysis.study import Analysis
from raters.analysis.subgroups import Subgroup
from raters.services.closing.visibility import take_interim_look
from raters.stats import Standard
from tests.raters.studies import H, S, add_cases, add_model, add_study, finish_round


def counts(study, row, **filters):
    found = Analysis(study, Filters(**filters)).scores[row].performance.counts
    return found.tp, found.fn, found.tn, found.fp


def test_each_filter_changes_what_is_counted(study, north):
    study.cases.filter(case__patient__pseudonym__in=["P000", "P004"]).update(traits={"age": 55})
    assert counts(study, 2) == (2, 1, 3, 0)
    assert counts(study, 2, site=north.pk) == (1, 0, 2, 0)
    assert counts(study, 2, subgroup=Subgroup("age", "50-59")) == (0, 1, 1, 0)
    assert counts(study, 2, miss_cost=3) == (3, 0, 2, 1)
    assert counts(study, 2, shared_cases_only=True) == (1, 1, 3, 0)
    assert counts(study, 2, positive=(H,)) == (0, 3, 1, 2)
    assert counts(study, 0) == (2, 0, 2, 1)
    assert counts(study, 0, declined_is_wrong=True) == (2, 1, 2, 1)
    assert counts(study, 0, standard=Standard.MAJORITY) == (1, 0, 2, 2)


def test_models_are_the_default_ones_those_named_or_none(study, project):
    second = add_model(project, dict.fromkeys(project.cases.all(), 0.5), name="Second")
    for models, names in ((None, ["Probe", "Second"]), ((second.pk,), ["Second"]), ((), [])):
        assert list(Analysis(study, Filters(models=models)).ratings.models) == names
    with pytest.raises(Refusal, match="finished models"):
        Analysis(study, Filters(models=(second.pk + 1,)))


def test_naming_the_studys_own_positive_grades_is_no_departure(study):
    assert Analysis(study, Filters(positive=(S,), models=())).filters.is_as_planned
    assert not Analysis(study, Filters(positive=(H,))).filters.is_as_planned


def test_an_open_study_is_analysed_only_for_whoever_took_a_look(project, lead, rater):
    add_cases(project, H, S)
    finish_round(study := add_study(project, rater), rater)
    for viewer in (None, lead):
        with pytest.raises(Refusal, match="hidden"):
            Analysis(study, Filters(), viewer)
    take_interim_look(study=study, reason="Safety", actor=lead)
    assert Analysis(study, Filters(), lead).scores[0].performance.accuracy.value == 0.5
