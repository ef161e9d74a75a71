"""A model is trained on grades, validated at a new site, and helps a rater there."""

import pytest

from raters.analysis.filters import Filters
from raters.analysis.grades import weighted_kappas
from raters.analysis.study import Analysis
from raters.models import Aid, Read
from raters.services.closing.close import close_study
from raters.services.reading.queue import queue_of
from tests.classifier.cohort import graded_project, join_site, train
from tests.classifier.services.validation.validating import loaded_into, measured, validate
from tests.factories import add_member
from tests.frontend.reporting.reports import Report
from tests.raters.studies import add_study, finish_round


@pytest.mark.slow
def test_a_loaded_copy_helps_and_is_scored_as_its_original(lead, as_user):
    project = graded_project(lead, none=2, mild=2, severe=2)
    trained, rater = train(project, recipe="texture", grades=True), add_member(project, "rater-a", "rater")
    south, loaded = join_site(project), loaded_into(project, trained)
    for model in (trained, loaded):
        measured(validate(model, south), South_3=2)
    design = {"model": loaded, "aid": Aid.ALONGSIDE, "washout_days": 0, "selection": {"sites": [south.pk]}}
    study = add_study(project, rater, comparison="model", measure="weighted_kappa", **design)
    finish_round(study, rater)
    helps = [one["aid"] for one in queue_of(study.raters.get()) if not one["aid"]["withheld"]]
    assert [as_user(rater).get(one["heatUrls"][0]).status_code for one in helps] == [200] * 3
    finish_round(study, rater)
    close_study(study=study, actor=None)

    said = "It is an ordinal model (adjacent categories) of these grades: none, mild, severe."
    assert Report(study).methods.count(said) == 2
    analysis = Analysis(study, Filters())
    _rater, original, copy = weighted_kappas(analysis).values()
    assert (copy.n, copy.value) == (3, original.value)
    shown = (
        Read.objects.filter(aided=True).order_by("assignment__study_case").values_list("aid_grade", flat=True)
    )
    assert list(shown) == [*(project.scale[one] for one in analysis.panel.grades[2, :3]), ""]
