"""A validation's predictions beside raters."""

import pytest

from classifier.models import Learnt
from classifier.services.datasets.declarations import Declared
from classifier.services.predictors.operating_points import adopt_point
from classifier.services.validation.deletion import delete_validation
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from raters.models import Aid
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from tests.classifier.cohort import join_site
from tests.classifier.services.validation.validating import loaded_into, validate
from tests.factories import add_member
from tests.frontend.reporting.reports import Report
from tests.raters.studies import add_study


def test_an_aided_study_takes_its_calls_and_then_keeps_the_validation(project, model, south, rater):
    validation = validate(model, south)
    study = add_study(project, rater, model=model, aid=Aid.AFTER)
    aids = dict(study.cases.filter(site=south).values_list("case", "aid_score"))
    assert aids == pytest.approx(dict(validation.scores.values_list("sample__case", "score")))
    with pytest.raises(Refusal, match="The study “First look” uses"):
        delete_validation(validation=validation, actor=None)


def test_one_that_came_after_the_closing_moves_nothing_and_may_be_deleted(project, model, south, rater):
    close_study(study=(study := add_study(project, rater, model=model)), actor=None)

    def called_by(one):
        return len(study_ratings(study, [one]).table.rows)

    late, loaded = validate(model, south), loaded_into(project, model)
    validate(loaded, south)
    assert (called_by(model), called_by(loaded)) == (4, 4)
    delete_validation(validation=late, actor=None)


def test_a_declaration_that_took_patients_out_of_a_closed_study_stays(model, abroad):
    loaded, east = loaded_into(abroad, model), join_site(abroad, "East", first=110)
    validate(loaded)
    declaring = validate(loaded, declared=Declared(Learnt.SOME, sites=[east]))
    close_study(
        study=(study := add_study(abroad, add_member(abroad, "rater", Role.RATER), model=loaded)), actor=None
    )
    assert len(study_ratings(study, [loaded]).table.rows) == 4
    with pytest.raises(Refusal, match="The study “First look” leaves out"):
        delete_validation(validation=declaring, actor=None)


def test_a_declaration_after_the_closing_is_not_passed_over_in_silence(model, abroad):
    loaded, west = loaded_into(abroad, model), abroad.sites.get(name="West")
    validate(loaded)
    close_study(
        study=(study := add_study(abroad, add_member(abroad, "rater", Role.RATER), model=loaded)), actor=None
    )
    validate(loaded, join_site(abroad, "East", first=110), declared=Declared(Learnt.SOME, sites=[west]))
    assert len(study_ratings(study, [loaded]).table.rows) == 4
    assert "to have learnt from some of these patients (n = 4)" in Report(study).caveats


def test_the_operating_point_of_a_file_holds_in_an_earlier_study_too(project, model, south, rater):
    study = add_study(project, rater)
    adopt_point(predictor=model, name="Screening", miss_cost=3, actor=None)
    validation = validate(loaded := loaded_into(project, model), south)
    close_study(study=study, actor=None)
    assert study_ratings(study, [loaded]).thresholds == {loaded.name: validation.threshold}
    assert "reaches 0.25. That threshold came with the model's file." in Report(study).methods
