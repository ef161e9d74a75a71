import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotations.models import Tissue
from tests.annotations.services.tissue.two_pieces import RIGHT, add_two_pieces, around, held
from tests.browser.workspace import Workspace
from tests.factories import add_region, run_jobs


@pytest.mark.django_db(transaction=True)
def test_tissue_is_found_corrected_and_limited_from_an_images_page(project, lead, page_as):
    image = add_two_pieces(project, found=False)
    add_region(image, around(RIGHT))
    page = page_as(lead)
    view = Workspace(page, image)
    page.keyboard.press("i")
    page.get_by_role("button", name="Find tissue").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.locator("#tissue-area")).to_contain_text("mm²")
    view.ready()

    def after(versions):
        expect(page.locator("#versions li")).to_have_count(versions)
        return held(image)

    view.press("x")
    view.click(120, 120)
    assert after(1) == [0, 1, 0]
    assert Tissue.objects.get().corrected_area == pytest.approx(Tissue.objects.get().area / 2, rel=0.02)
    view.press("r", "a")
    view.drag((150, 250), (330, 370))
    assert after(2) == [0, 1, 1]
    view.press("Control+z", "Control+z", "Control+y")
    assert after(5) == [0, 1, 0]
    page.get_by_role("button", name="Reset to the found tissue").click()
    assert after(6) == [1, 1, 0]
    page.get_by_role("button", name="Limit the tissue").click()
    assert after(7) == [0, 1, 0]
    expect(page.get_by_text("Outside the limit")).to_be_visible()

    page.get_by_role("link", name="Slide quality").click()
    expect(page).to_have_url(reverse("slide-quality", args=[project.pk]))
    expect(page.get_by_text("Limited to regions")).to_be_visible()
