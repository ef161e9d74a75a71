"""The command, the routes and the pages."""

from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from django.urls import reverse

from classifier.management.commands import validate as validate_command
from classifier.models import Validation, accepted_sites
from classifier.services.datasets.locks import lock_site
from classifier.services.predictors.operating_points import adopt_point
from classifier.services.validation.accepting import accept_site
from classifier.services.validation.deletion import delete_validation
from oralsite.refusal import Refusal
from tests.classifier.cohort import join_site
from tests.classifier.services.validation.validating import loaded_into, measured, summary_of, validate
from tests.classifier.test_commands import command
from tests.factories import run_jobs


def test_the_command_gives_the_keys_of_a_training(project, model, south, monkeypatch):
    # Another process could not see this test's rows.
    monkeypatch.setattr(validate_command, "wait_for", lambda job, progress: run_jobs())
    with pytest.raises(Refusal, match="Choose from: North, South"):
        command("validate", "Tongue", model.pk, "--site", "East")
    first = command("validate", "Tongue", model.pk, "--site", "south")
    assert first["case"].keys() == model.headline.model.as_json().keys()
    assert (first["case"]["balanced_accuracy"]["value"], first["colour_baseline"]["counts"]["tp"] <= 2) == (
        1,
        True,
    )

    measured(Validation.objects.get(), South_0=3)
    again = command("validate", "Tongue", model.name, "--site", "South")
    assert (again["validation"], again["case"], again["unfamiliar"]) == (
        first["validation"],
        first["case"],
        1,
    )
    call_command("validate", "Tongue", str(model.pk), stdout=(text := StringIO()))
    assert "because the model learnt from their patient: 4." in text.getvalue()

    lock_site(site=south, actor=None)
    with pytest.raises(Refusal, match="--include-locked"):
        command("validate", "Tongue", model.pk, "--site", "South")


def test_the_routes_refuse_what_would_widen_the_cohort_by_mistake(model, south, lead, as_user):
    browser, url = as_user(lead), reverse("api-validations", args=[model.pk])
    for body in ({"site": "South"}, {"cases": []}, {"sites": ["East"]}):
        assert browser.post(url, body, content_type="application/json").status_code == 400
    started = browser.post(url, {}, content_type="application/json").json()
    results = reverse("api-validation-results", args=[started["id"]])
    assert (started["status"], started["left_out"]) == ("queued", {"learnt": 4})
    assert browser.get(results).status_code == 404
    run_jobs()
    assert [one["status"] for one in browser.get(url).json()["results"]] == ["done"]
    assert browser.get(results).json()["sites"]["South"]["case"]["auc"]["value"] == 1


def test_a_lead_validates_reads_every_tab_accepts_and_withdraws(model, south, lead, as_user):
    browser, url = as_user(lead), reverse("validation-new", args=[model.pk])
    page = reverse("experiment", args=[model.pk])
    assert url in browser.get(page).text
    form = browser.get(url)
    assert form.context["form"]["sites"].initial == [south.pk]
    assert "learnt_from" not in form.text
    assert "Tick a site" in browser.post(url, {"name": "Later"}).text
    assert "Validating a model" in browser.post(url, {"sites": south.pk, "name": "<Later>"}, follow=True).text
    run_jobs()
    measured(validation := Validation.objects.get(), South_1=2)

    verdict = browser.get(reverse("validation", args=[validation.pk]), follow=True).text
    assert "With and without the unfamiliar ones" in verdict
    assert ("&lt;Later&gt;" in verdict, "<Later>" in verdict) == (True, False)
    for view in ("errors", "heat", "cohorts", "details"):
        assert browser.get(page, {"cohort": validation.cohort_key, "view": view}).status_code == 200
    heat = browser.get(page, {"cohort": validation.cohort_key, "view": "heat"}).text
    assert "Unfamiliar, and so not shown here: 1." in heat
    sample = validation.dataset.samples.get(case__code="South-1")
    assert "No call: unfamiliar" in browser.get(reverse("experiment-sample", args=[model.pk, sample.pk])).text
    assert browser.get(reverse("api-heat", args=[model.pk, sample.image_id])).status_code == 200

    accept = reverse("site-accept", args=[validation.pk, south.pk])
    assert accept in verdict
    assert "At this site, the model is not clearly better" not in browser.get(accept).text
    validation.scores.update(score=0.9)
    assert "At this site, the model is not clearly better" in browser.post(accept, {"reason": " "}).text
    assert "is now accepted" in browser.post(accept, {"reason": "It holds."}, follow=True).text
    assert accepted_sites(model) == {south.pk}
    withdraw = reverse("acceptance-withdraw", args=[model.acceptances.get().pk])
    assert "Withdrawn" in browser.post(withdraw, follow=True).text
    assert accepted_sites(model) == set()


def test_a_site_is_judged_by_the_calls_that_accepting_it_would_release(model, south, lead, as_user):
    browser, validation = as_user(lead), validate(model, south)
    accept = reverse("site-accept", args=[validation.pk, south.pk])
    measured(validation)
    assert "better than guessing" not in browser.get(accept).text

    measured(validation, South_0=2, South_1=2)
    validation.scores.filter(sample__case__code="South-0").update(score=0.3)
    page = browser.get(accept)
    assert page.context["group"].only_unfamiliar.balanced_accuracy.value == 1
    assert "On the unfamiliar cases, the model is not clearly better than guessing." in page.text

    adopt_point(predictor=model, name="Screening", miss_cost=4, actor=lead)
    page = browser.get(accept)
    specificity = page.context["group"].only_unfamiliar.specificity
    assert (specificity.value, specificity.n) == (0, 1)
    assert "A score of 0.200 or more is positive, at the operating point “Screening”." in page.text


def test_accepting_a_site_leaves_its_unfamiliar_cases_counted(model, south, lead, as_user):
    browser, validation = as_user(lead), validate(model, south)
    measured(validation, South_1=2)
    accept_site(validation=validation, site=south, reason="It holds.", actor=lead)
    page, cohort = reverse("experiment", args=[model.pk]), {"cohort": validation.cohort_key}

    verdict = browser.get(page, cohort)
    assert [one.counts.n for _title, _link, one in verdict.context["with_and_without"]] == [4, 3]
    assert "Their calls stand, because a lead accepted their site." in verdict.text
    listed = browser.get(page, cohort | {"show": "unfamiliar"}).context["page"]
    assert [(one.case.code, one.withheld) for one in listed] == [("South-1", False)]
    assert "Unfamiliar, and counted by their scores: 1 of 4." in card_of(model, browser)


def card_of(model, browser):
    download = browser.get(f"/api/experiments/{model.pk}/model.zip")
    return ZipFile(BytesIO(download.getvalue())).read("README.md").decode()


@pytest.mark.parametrize("deleted", [False, True])
def test_validating_again_does_not_hide_that_the_threshold_was_chosen_on_those_patients(
    project, model, south, lead, as_user, deleted
):
    first = validate(model, south)
    adopt_point(predictor=model, name="Screening", miss_cost=4, actor=lead)
    said = "“Screening” was adopted after the model had been validated on 4 of these patients."
    assert not summary_of(first).cohort.threshold_caution
    if deleted:
        delete_validation(validation=first, actor=lead)

    browser, again = as_user(lead), validate(model, south)
    assert said in browser.get(reverse("validation", args=[again.pk]), follow=True).text
    assert said in card_of(model, browser)
    assert not summary_of(validate(model, join_site(project, "East"))).cohort.threshold_caution


def test_for_a_loaded_model_the_lead_must_say_whom_it_saw_and_the_page_repeats_it(
    model, abroad, lead, as_user
):
    loaded, browser = loaded_into(abroad, model), as_user(lead)
    url, sent = reverse("validation-new", args=[loaded.pk]), {"sites": abroad.sites.get(name="West").pk}
    assert browser.post(url, sent).context["declaration"].errors.keys() == {"learnt_from"}
    browser.post(url, sent | {"learnt_from": "some", "learnt_patients": "West-0"})
    run_jobs()
    verdict = browser.get(reverse("experiment", args=[loaded.pk])).text
    assert "It was declared that the model learnt from some" in verdict
    sheet = browser.get(reverse("validation-left-out", args=[loaded.validations.get().pk]))
    assert b'"West-0","West-0","West","learnt"' in sheet.getvalue()


def test_a_loaded_model_is_compared_with_its_original_on_the_cohort_that_both_have(
    project, model, south, lead, as_user
):
    loaded = loaded_into(project, model)
    for one in (model, loaded):
        validate(one, south)
    found = as_user(lead).get(reverse("api-experiment-against", args=[loaded.pk, model.pk])).json()
    assert (found["difference"]["value"], found["difference"]["n"]) == (0, 4)
