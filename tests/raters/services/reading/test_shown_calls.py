from importlib import import_module

import pytest
from django.apps import apps

from raters.models import Aid, Read
from raters.services.closing.close import close_study
from raters.services.design.amendments import amend_comparison
from tests.frontend.reporting.reports import Report
from tests.raters.studies import H, S, add_cases, add_model, add_study, finish_round, next_assignment


@pytest.fixture
def study(project, rater):
    """At its aided round, with every score 0.4."""
    model = add_model(project, dict.fromkeys(add_cases(project, H, S, S, S), 0.4))
    study = add_study(project, rater, model=model, aid=Aid.ALONGSIDE, washout_days=0)
    finish_round(study, rater)
    return study


def test_an_amended_threshold_reaches_the_calls_and_each_read_keeps_its_own(study, rater, as_user):
    client = as_user(rater)

    def answer(queued, **more):
        sent = {"grade": S, "aided": True, **more}
        return client.post(f"/api/assignments/{queued['id']}/reads/", sent, "application/json")

    loaded = client.get(f"/api/assignments/{next_assignment(study, rater).pk}/queue/").json()["queue"]
    assert {(one["aid"]["call"], one["aid"]["threshold"]) for one in loaded} == {("Negative", 0.5)}
    amend_comparison(study=study, reason="Protocol", actor=None, threshold=0.3)
    following = answer(loaded[0]).json()["queue"]
    assert {one["aid"]["call"] for one in following} == {"Positive"}
    # The page had gone on to the next case that it held, before that reply came.
    answer(loaded[1], threshold=0.5)
    assert answer(loaded[2], threshold=0.9).status_code == 400
    answer(loaded[2])
    shown = Read.objects.filter(aided=True).order_by("pk").values_list("aid_positive", "aid_threshold")
    assert list(shown) == [(False, 0.5), (False, 0.5), (True, 0.3)]
    close_study(study=study, actor=None)
    report = Report(study)
    assert "In 1 of them, the call was made at a threshold of 0.3. In 2 of them" in report.methods
    assert "calls at another threshold" in report.caveats


def test_a_call_seen_in_one_study_flags_the_case_in_the_next(project, rater):
    first, _second = add_cases(project, H, S)
    helped = add_study(project, rater, model=add_model(project, {first: 0.7}), aid=Aid.AFTER)
    finish_round(helped, rater)
    finish_round(later := add_study(project, rater), rater)
    reads = Read.objects.order_by("assignment__study_case")
    assert [one.exposure for one in reads.filter(assignment__round__study=later)] == ["model", ""]
    assert not reads.filter(assignment__round__study=helped).exclude(exposure="")

    Read.objects.update(exposure="")
    import_module("raters.migrations.0006_recover_knowledge").recover(apps, None)
    assert [one.assignment.round.study for one in Read.objects.filter(exposure="model")] == [later]
