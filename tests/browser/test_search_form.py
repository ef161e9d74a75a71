from django.urls import reverse
from playwright.sync_api import expect


def test_a_search_offers_only_the_settings_that_its_samples_use(page_as, lead, project):
    page = page_as(lead)
    page.goto(reverse("search-new", args=[project.pk]))
    page.get_by_text("Advanced", exact=True).click()
    for kind, of_regions, of_patches in (
        ("grid", False, False),
        ("cutouts", True, False),
        ("patches", True, True),
    ):
        page.get_by_label("Kind of samples").select_option(kind)
        expect(page.get_by_label("Include unapproved regions")).to_be_visible(visible=of_regions)
        expect(page.get_by_label("Stride of patches")).to_be_visible(visible=of_patches)
        expect(page.get_by_label("Greatest number of iterations")).to_be_visible()
