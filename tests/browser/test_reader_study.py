import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import Max, Min
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from playwright.sync_api import expect

from oralsite.projects.roles import Role
from raters.models import Assignment, LateAnswer, Read, Study, StudyRater
from raters.services.closing.close import close_study
from raters.services.design.enrolment import withdraw_rater
from tests.browser.reading import answer, save_step, start_reading
from tests.classifier.cohort import add_cohort, train
from tests.factories import PASSWORD, add_member
from tests.processes import eventually
from tests.raters.studies import H, S, add_cases, add_study

pytestmark = pytest.mark.django_db(transaction=True)


def design(lead, project, raters):
    lead.goto(reverse("study-new", args=[project.pk]))
    lead.get_by_label("Name", exact=True).fill("With and without")
    save_step(lead)
    save_step(lead)
    lead.get_by_role("button", name="WHO 2017 checklist").click()
    save_step(lead)
    for rater in raters:
        lead.get_by_label(rater.name).check()
    lead.get_by_label("Rounds", exact=True).fill("2")
    save_step(lead)
    lead.get_by_label("with the model's help against without").check()
    lead.get_by_label("Model", exact=True).select_option(index=1)
    lead.get_by_label("After each answer").check()
    save_step(lead)
    lead.get_by_role("link", name="Preview as a rater").click()
    answer(lead, "1")
    expect(lead.get_by_text("The model says")).to_be_visible()
    lead.get_by_role("link", name="Leave the preview").click()
    lead.get_by_role("button", name="Open study").click()
    expect(lead.get_by_role("button", name="Close study")).to_be_visible()


def test_three_raters_two_rounds_an_aided_read_and_an_adjudication(
    project, lead, rater, other, page_as, clock, small_resnet
):
    add_cohort(project)
    train(project)
    raters, leading = [rater, other, add_member(project, "rater-c", Role.RATER)], page_as(lead)
    design(leading, project, raters)
    pages = [page_as(one, has_touch=True) for one in raters]
    for page, key in zip(pages, "122", strict=True):
        page.goto("/")
        start_reading(page)
        for number in range(1, 5):
            expect(page.get_by_text(f"Round 1 · {number} of 4")).to_be_visible()
            answer(page, key + "b")
        expect(page.get_by_text("The next case opens on")).to_be_visible()
    assert set(Read.objects.values_list("features", "aided")) == {(2, False)}

    clock.advance(days=14)
    leading, *pages = (page_as(one, has_touch=True) for one in (lead, *raters))
    for page in pages:
        page.goto("/")
        page.get_by_role("link", name="Continue reading").click()
        for number in range(1, 5):
            expect(page.get_by_text(f"{number} of 4")).to_be_visible()
            expect(page.get_by_text("The model says")).to_be_hidden()
            with page.expect_response("**/heat.png") as heat:
                answer(page, "1")
            assert heat.value.status == 200
            expect(page.get_by_text("Your own answer, healthy, is locked")).to_be_visible()
            page.get_by_text("severe", exact=True).tap()
            page.get_by_role("button", name="Submit").tap()
        expect(page.get_by_text("Finished")).to_be_visible()
    assert (Read.objects.count(), set(Read.objects.filter(aided=True).values_list("grade"))) == (36, {(S,)})

    study = Study.objects.get()
    leading.goto(reverse("study", args=[study.pk]))
    leading.once("dialog", lambda dialog: dialog.accept())
    leading.get_by_role("button", name="Close study").click()
    expect(leading.locator(".headline")).to_contain_text(
        re.compile(r"Primary comparison\s+Accuracy: The raters scored .* with the model's help")
    )
    leading.goto(reverse("adjudication", args=[study.pk]))
    leading.get_by_role("link", name="Adjudicate the next").click()
    leading.locator("#submit:enabled").wait_for()
    assert "Rater " not in leading.content()
    with leading.expect_navigation():
        leading.keyboard.press("1")
        leading.keyboard.press("Enter")
    leading.get_by_role("link", name="Disagreements").click()
    leading.get_by_role("button", name="Form a new version").click()
    for sentence in ("grades 4 of 4 cases", "1 case was ruled on.", "after seeing the results"):
        expect(leading.get_by_text(sentence)).to_be_visible()
    assert sorted(study.consensuses.get().grades.values_list("grade", flat=True)) == [H, S, S, S]


@pytest.fixture
def reading(project, rater, page_as):
    def begin(**design):
        add_cases(project, H, S, H, S)
        add_study(project, rater, **design)
        page = page_as(rater)
        page.goto("/")
        start_reading(page)
        page.locator("#viewer[data-drawn]").wait_for()
        return page

    return begin


def test_answers_given_offline_survive_a_closed_tab(reading):
    page = reading()
    context, address = page.context, page.url
    context.route("**/reads/", lambda route: route.abort())
    answer(page, "2")
    expect(page.get_by_text("2 of 4")).to_be_visible()
    answer(page, "1")
    expect(page.get_by_text("Not sent yet")).to_be_visible()
    page.close()
    context.unroute("**/reads/")
    page = context.new_page()
    page.goto(address)
    expect(page.get_by_text("3 of 4")).to_be_visible()
    eventually(lambda: list(Read.objects.order_by("pk").values_list("grade", flat=True)) == [S, H])


@pytest.mark.parametrize("returns_to", ["/", "the case", "/account/"])
def test_answers_given_offline_are_kept_as_late_once_the_study_has_closed(reading, lead, page_as, returns_to):
    page = reading()
    context, address, study = page.context, page.url, Study.objects.get()
    context.route("**/reads/", lambda route: route.abort())
    answer(page, "2")
    expect(page.get_by_text("2 of 4")).to_be_visible()
    answer(page, "1")
    expect(page.get_by_text("Not sent yet")).to_be_visible()
    page.close()
    close_study(study=study, actor=lead)
    context.unroute("**/reads/")
    page = context.new_page()
    page.goto(address if returns_to == "the case" else returns_to)
    expect(page.get_by_text("was closed before all your answers had arrived")).to_be_visible()
    eventually(lambda: page.evaluate("localStorage.length") == 0)
    if returns_to != "/account/":
        expect(page.get_by_text("2 of your answers arrived too late")).to_be_visible()
    assert (list(LateAnswer.objects.values_list("grade", flat=True)), Read.objects.count()) == ([S, H], 0)
    leading = page_as(lead)
    leading.goto(reverse("study", args=[study.pk]))
    leading.get_by_role("link", name="See the late answers").click()
    expect(leading.get_by_text("The study had closed")).to_have_count(2)


def test_a_rater_who_is_withdrawn_while_reading_is_told_why(reading, lead):
    page = reading()
    withdraw_rater(rater=StudyRater.objects.get(), actor=lead)
    answer(page, "2")
    expect(page.get_by_text("You have been withdrawn from “First look”")).to_be_visible()
    expect(page.get_by_text("Late answers are kept")).to_be_visible()
    expect(page.get_by_role("button", name="Submit")).to_be_hidden()
    expect(page.get_by_text("did not load")).to_be_hidden()
    page.get_by_role("link", name="Back to your list").click()
    expect(page.get_by_text("1 of your answers arrived too late")).to_be_visible()


def test_the_second_round_opens_when_the_washout_has_passed(reading, clock):
    page = reading(unaided_rounds=2, washout_days=3)
    for number in range(1, 5):
        expect(page.get_by_text(f"Round 1 · {number} of 4")).to_be_visible()
        answer(page, "2")
        eventually(lambda number=number: Read.objects.count() == number)
        # The first case leaves its washout an hour before the others.
        clock.advance(hours=number == 1)
    expect(page.get_by_text("Resting")).to_be_visible()
    opens = Read.objects.earliest("pk").submitted_at + timedelta(days=3)
    day = date_format(timezone.localtime(opens), "j M Y, H:i")
    expect(page.get_by_text(f"The next case opens on {day}")).to_be_visible()

    clock.advance(seconds=(opens - timezone.now()).total_seconds() - 600)
    page.goto(reverse("read", args=[Assignment.objects.filter(round__number=2).first().pk]))
    expect(page.get_by_text("Resting")).to_be_visible()
    clock.advance(seconds=601)
    page.reload()
    page.get_by_role("link", name="Continue reading").click()
    expect(page.get_by_text("Round 2 · 1 of 4")).to_be_visible()
    answer(page, "1")
    expect(page.get_by_text("Resting")).to_be_visible()
    clock.advance(hours=2)
    page.reload()
    page.get_by_role("link", name="Continue reading").click()
    for number in range(2, 5):
        expect(page.get_by_text(f"Round 2 · {number} of 4")).to_be_visible()
        answer(page, "1")
    expect(page.get_by_text("Finished")).to_be_visible()
    times = Read.objects.values("assignment__study_case").annotate(Min("submitted_at"), Max("submitted_at"))
    assert [one["submitted_at__max"] - one["submitted_at__min"] >= timedelta(days=3) for one in times] == [
        True
    ] * 4


def test_an_expired_login_keeps_the_answer(reading):
    page = reading()
    Session.objects.all().delete()
    answer(page, "2")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    opened.value.get_by_label("Username").fill("rater-a")
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("Not sent yet")).to_be_hidden()
    assert Read.objects.get().grade == S


def test_a_draft_follows_the_rater_and_a_double_enter_counts_once(reading, rater, page_as):
    page = reading()
    page.keyboard.type("2ecRidges")
    eventually(lambda: Assignment.objects.filter(draft__comment="Ridges").exists())
    elsewhere = page_as(rater)
    elsewhere.goto(page.url)
    expect(elsewhere.get_by_label("Comment")).to_have_value("Ridges")
    answer(elsewhere, ["Enter"])
    expect(elsewhere.get_by_text("2 of 4")).to_be_visible()
    read = eventually(Read.objects.first)
    assert (read.grade, read.confidence, read.comment, Read.objects.count()) == (S, 3, "Ridges", 1)
    assert read.seconds > 0


def test_a_practice_case_gives_feedback(reading):
    page = reading(practice=1)
    answer(page, "0")
    expect(page.get_by_text("You answered: Cannot assess. The reference diagnosis is")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Round 1 · 1 of 3")).to_be_visible()
