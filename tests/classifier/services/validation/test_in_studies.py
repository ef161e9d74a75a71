"""A validation's predictions beside raters."""

import pytest

from classifier.services.validation.deletion import delete_validation
from oralsite.refusal import Refusal
from raters.models import Aid
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from tests.classifier.services.validation.validating import loaded_into, validate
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
