"""The command, the routes and the pages."""

from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from classifier.management.commands import validate as validate_command
from classifier.models import Validation, accepted_sites
from classifier.services.datasets.locks import lock_site
from oralsite.refusal import Refusal
from tests.classifier.services.validation.validating import loaded_into, measured, validate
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
    sample = validation.dataset.samples.get(case__code="South-1")
    assert "No call: unfamiliar" in browser.get(reverse("experiment-sample", args=[model.pk, sample.pk])).text
    assert browser.get(reverse("api-heat", args=[model.pk, sample.image_id])).status_code == 200

    accept = reverse("site-accept", args=[validation.pk, south.pk])
    assert accept in verdict
    assert "not clearly better than guessing" not in browser.get(accept).text
    validation.scores.update(score=0.9)
    assert "not clearly better than guessing" in browser.post(accept, {"reason": " "}).text
    assert "is now accepted" in browser.post(accept, {"reason": "It holds."}, follow=True).text
    assert accepted_sites(model) == {south.pk}
    withdraw = reverse("acceptance-withdraw", args=[model.acceptances.get().pk])
    assert "Withdrawn" in browser.post(withdraw, follow=True).text
    assert accepted_sites(model) == set()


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
