from django.urls import reverse
from playwright.sync_api import expect

from raters.models import Aid, Read
from raters.services.design.drafts import draft_study
from tests.browser.reading import answer, start_reading
from tests.raters.graded import MILD, SEVERE, add_graded_model, add_validation, give_five_grades
from tests.raters.studies import add_cases, add_study


def test_a_rater_sees_the_grade_and_on_an_unfamiliar_case_nothing(project, rater, page_as):
    give_five_grades(project)
    known, strange = add_cases(project, SEVERE, MILD)
    model = add_graded_model(project, {known: SEVERE})
    add_validation(model, {strange: MILD}, unfamiliar=[strange])
    add_study(project, rater, model=model, aid=Aid.AFTER)
    page, shown = page_as(rater), []
    page.goto(reverse("reading"))
    start_reading(page)
    for number in (1, 2):
        expect(page.locator("#count")).to_contain_text(f"{number} of 2")
        answer(page, "2")
        expect(page.locator("#aid")).to_be_visible()
        shown.append(page.locator("#aid").inner_text())
        answer(page, "3")
    page.wait_for_url("**" + reverse("reading"))
    withheld, graded = sorted(shown)
    assert withheld.startswith("The model gives no call")
    assert not any(map(str.isdigit, withheld))
    assert all(one in graded for one in ("says: severe", "60%", "A score of 0.5 or more is positive."))
    assert set(Read.objects.filter(aided=True).values_list("aid_withheld", "aid_grade")) == {
        (True, ""),
        (False, SEVERE),
    }


def test_a_form_with_its_own_grades_asks_which_references_are_positive(project, lead, page_as):
    give_five_grades(project)
    add_cases(project, SEVERE, MILD)
    study, page = draft_study(project=project, name="Risk", actor=None), page_as(lead)
    page.goto(reverse("study-step", args=[study.pk, "form"]))
    expect(page.get_by_text("Positive reference grades")).to_be_hidden()
    page.get_by_role("button", name="Low or high risk").click()
    page.get_by_label(MILD, exact=True).uncheck()
    with page.expect_navigation():
        page.get_by_role("button", name="Save and go on").click()
    study.refresh_from_db()
    assert study.reference_positive == ["moderate", "severe", "carcinoma"]
