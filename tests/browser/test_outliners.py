from django.urls import reverse
from playwright.sync_api import expect

from classifier.models import Proposal
from tests.browser.controls import follow, press
from tests.browser.workspace import Workspace
from tests.classifier.outliners import SIZE, add_layered
from tests.factories import run_jobs


def decide(page, key):
    """Returns the proposal that was open."""
    page.locator("#viewer[data-ready]").wait_for()
    proposal = Proposal.objects.get(pk=page.url.split("/")[-2])
    with page.expect_navigation():
        page.keyboard.press(key)
    proposal.refresh_from_db()
    return proposal


def test_teach_propose_and_check_with_the_keys(project, lead, page_as):
    project.cutout_size = SIZE
    project.save()
    for patient, depth in zip("ABCDE", (90, 130, 100, 110, 120), strict=True):
        add_layered(project, patient, depth, drawn=patient in "AB", diagnosis="severe")
    page = page_as(lead)
    page.goto(reverse("images", args=[project.pk]))
    follow(page, "Outliners")
    follow(page, "Teach an outliner")
    press(page, "Teach")
    page.locator(".job-progress").wait_for()
    run_jobs()
    expect(page.get_by_text("its mean Dice is")).to_be_visible()
    follow(page, "Propose for 5 images")
    press(page, "Propose")
    page.locator(".job-progress").wait_for()
    run_jobs()
    follow(page, "Check 5 proposals")

    accepted, rejected = decide(page, "Enter"), decide(page, "n")
    assert accepted.certainty <= rejected.certainty
    assert {one.origin for one in accepted.image.regions.present()} == {"accepted"}
    assert (rejected.state, rejected.image.regions.count()) == ("rejected", 0)

    image = Proposal.objects.waiting().first().image
    bench = Workspace(page, image)
    with page.expect_navigation():
        page.keyboard.press("k")
    bench.ready()
    expect(page.get_by_text("Hidden while you check")).to_be_visible()
    bench.press("k")
    expect(page.get_by_text("Correct the regions with any tool")).to_be_visible()
    expect(page.get_by_role("radio", name="epithelium")).to_be_checked()
    bench.click(140, 200)
    bench.drag((140, 200), (140, 180))
    proposed = {one.pk for one in bench.saved() if one.kind == "cutout"}
    with page.expect_response(lambda response: "changes/?after=0" in response.url):
        bench.press("w")
    placed = {one.pk for one in bench.saved() if one.kind == "cutout"}
    assert placed
    assert placed.isdisjoint(proposed)
    bench.press("p")
    for corner in ((100, 60), (200, 60), (200, 90)):
        bench.click(*corner)
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        bench.press("Control+Enter")
    assert (asked.value.type, image.proposals.get().state) == ("confirm", "correcting")
    bench.press("Escape")
    assert decide(page, "Control+Enter").state == "corrected"
    polygons = image.regions.present().filter(kind="polygon")
    assert {one.label.name: one.origin for one in polygons} == {
        "epithelium": "accepted",
        "connective tissue": "corrected",
    }

    page.goto(reverse("outliner", args=[accepted.outliner_id]))
    follow(page, "Accept unseen…")
    press(page, "Accept unseen")
    page.locator(".job-progress").wait_for()
    run_jobs()
    expect(page.get_by_role("link", name="Accepted unseen (2)")).to_be_visible()
    expect(page.get_by_text("Images checked since it was taught: 2.")).to_be_visible()
