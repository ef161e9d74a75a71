"""No answer to a picture that was never shown, and no rater stuck on one."""

import re

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from raters.models import Aid, Assignment, Read, Ruling, SetAside
from raters.services.design.amendments import exclude_case
from tests.browser.reading import answer
from tests.factories import add_image, noise
from tests.processes import eventually
from tests.raters.studies import H, S, add_cases, add_model, add_study, closed_study

pytestmark = pytest.mark.django_db(transaction=True)

FAILED = "A picture of this case did not load"
FAULTS = {
    "no connection": lambda route: route.abort(),
    "server error": lambda route: route.fulfill(status=500),
    "damaged": lambda route: route.fulfill(body=b"no picture", content_type="image/jpeg"),
}


@pytest.fixture
def begin(project, rater, page_as):
    def open_reading(broken, fault=FAULTS["no connection"], **design):
        """`broken` is a pattern of addresses, in which {0} is the first assignment."""
        add_study(project, rater, **design).raters.update(training="other")
        ids, page = list(Assignment.objects.values_list("pk", flat=True)), page_as(rater)
        page.clock.install()
        page.route(re.compile(broken.format(*ids)), fault)
        page.goto(reverse("read", args=ids[:1]), wait_until="domcontentloaded")
        return page

    return open_reading


def try_to_answer(page):
    expect(page.get_by_text(FAILED)).to_be_visible()
    expect(page.locator("#submit")).to_be_disabled()
    for key in ("1", "Enter", "Control+Enter"):
        page.keyboard.press(key)
    assert not [key for key in page.evaluate("Object.keys(localStorage)") if key.startswith("oralsite.read")]
    expect(page.get_by_text(FAILED)).to_be_visible()


def mend_and_answer(page):
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_role("button", name="Try again").click()
    answer(page, "2")
    assert eventually(lambda: list(Read.objects.values_list("grade", flat=True))) == [S]


@pytest.mark.parametrize("fault", FAULTS)
def test_one_missing_tile_keeps_the_answer_back_until_a_retry(project, begin, fault):
    add_image(project, pixels=noise(1025, 700))
    page = begin("/tiles/0/1/0.jpg", FAULTS[fault])
    try_to_answer(page)
    mend_and_answer(page)


def test_a_tile_that_hangs_is_reported(project, begin):
    add_cases(project, H)
    hanging = []
    page = begin("/tiles/", lambda route: hanging.append(route))
    expect(page.get_by_text("Loading the picture")).to_be_visible()
    eventually(lambda: page.clock.fast_forward(16_000) or page.get_by_text(FAILED).is_visible())
    try_to_answer(page)
    # The first requests go on hanging, so the retry must not wait for them.
    page.route("**/tiles/**", lambda route: route.continue_())
    page.get_by_role("button", name="Try again").click()
    answer(page, "2")
    assert eventually(Read.objects.first).grade == S


def test_a_picture_that_was_not_turned_to_counts_too(project, begin):
    for _ in range(3):
        add_image(project, case="C1")
    page = begin("/images/2/")
    try_to_answer(page)
    page.keyboard.press("n")
    try_to_answer(page)
    mend_and_answer(page)


def test_tiles_that_fail_on_zooming_keep_a_chosen_grade_back(project, begin):
    add_image(project, pixels=noise(3000, 600))
    page = begin("/tiles/0/")
    page.locator("#submit:enabled").wait_for()
    page.keyboard.type("2++")
    try_to_answer(page)
    mend_and_answer(page)


def test_the_rater_goes_on_past_a_case_that_failed_to_load_ahead(project, begin):
    add_cases(project, H, S, H)
    page = begin("/{1}/images/")
    first, broken, last = Assignment.objects.all()
    answer(page, "1")
    # The page turns before that answer has left the outbox, where it would pass for one to this case.
    expect(page.get_by_role("heading", name=broken.alias)).to_be_visible()
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.startsWith('oralsite.read'))")
    try_to_answer(page)
    page.get_by_role("button", name="Tell the lead and go on").click()
    expect(page.get_by_role("heading", name=last.alias)).to_be_visible()
    answer(page, "1")
    expect(page.get_by_text("1 case did not load. The lead has been told")).to_be_visible()
    assert ({one.assignment for one in Read.objects.all()}, SetAside.objects.get().assignment) == (
        {first, last},
        broken,
    )
    page.unroute_all()
    page.get_by_role("link", name="Continue reading").click()
    answer(page, "2")
    expect(page.get_by_text("Finished")).to_be_visible()


def test_a_retry_says_so_if_the_login_has_expired_or_the_case_was_excluded(project, lead, begin):
    add_cases(project, H, S)
    page = begin("/{0}/images/")
    broken, following = Assignment.objects.all()
    expect(page.get_by_text(FAILED)).to_be_visible()
    exclude_case(entry=broken.study_case, reason="Damaged file", actor=lead)
    # The page may have learnt it already, when it first asked why the picture failed.
    page.evaluate("document.querySelector('#picture-failed:not([hidden]) #retry')?.click()")
    expect(page.get_by_text("That case is no longer on your list")).to_be_visible()
    expect(page.get_by_role("heading", name=following.alias)).to_be_visible()
    page.route("**/tiles/**", FAULTS["no connection"])
    page.reload()
    Session.objects.all().delete()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()


def test_an_aided_answer_waits_for_a_heat_map_that_failed_but_not_for_one_that_does_not_exist(project, begin):
    [case] = add_cases(project, S)
    page = begin("/heat.png", FAULTS["server error"], model=add_model(project, {case: 0.9}), aid=Aid.AFTER)
    answer(page, "1")
    expect(page.get_by_text("The heat map did not load")).to_be_visible()
    try_to_answer(page)
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("so it has no heat map")).to_be_visible()
    answer(page, "2")
    assert eventually(Read.objects.filter(aided=True).first).grade == S


def test_an_adjudicator_cannot_rule_on_a_missing_picture_but_can_go_on(project, lead, rater, other, page_as):
    add_cases(project, H, S)
    study, page = closed_study(project, {rater: [H, H], other: [S, S]}), page_as(lead)
    page.route("**/tiles/**", FAULTS["no connection"])
    page.goto(reverse("adjudication", args=[study.pk]))
    page.get_by_role("link", name="Adjudicate the next").click()
    try_to_answer(page)
    passed_over = page.url
    page.unroute_all()
    page.get_by_role("link", name="Go on without ruling").click()
    answer(page, "2")
    expect(page.get_by_text("Disagreements: 1 of 2 ruled")).to_be_visible()
    assert not passed_over.endswith(f"/{Ruling.objects.get().study_case_id}/")


def test_cases_that_were_loaded_ahead_can_be_read_offline(project, rater, page_as):
    for case in "AAB":
        add_image(project, patient=case, case=case, pixels=noise(1100, 900))
    add_cases(project, H, S, H)
    add_study(project, rater).raters.update(training="other")
    page = page_as(rater)
    page.goto(reverse("read", args=[Assignment.objects.first().pk]))
    page.locator("#submit:enabled").wait_for()
    fourth = f"/{Assignment.objects.all()[3].pk}/images/"
    page.wait_for_function(
        "(path) => performance.getEntries().some((one) => one.name.includes(path))", arg=fourth
    )
    page.context.set_offline(True)
    for number in range(1, 4):
        expect(page.get_by_text(f"{number} of 5")).to_be_visible()
        answer(page, "1")
    expect(page.get_by_text("Not sent yet")).to_be_visible()
    page.context.set_offline(False)
    for number in (4, 5):
        expect(page.get_by_text(f"{number} of 5")).to_be_visible()
        answer(page, "2")
    expect(page.get_by_text("Finished")).to_be_visible()
    assert list(Read.objects.order_by("pk").values_list("grade", flat=True)) == [H, H, H, S, S]
