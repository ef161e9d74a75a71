from playwright.sync_api import expect

from tests.annotations.services.exporting.exporting import empty_project
from tests.factories import add_image, add_region, run_jobs


def test_a_lead_moves_a_project_through_its_archive(project, lead, page_as, tmp_path):
    add_region(add_image(project, diagnosis="severe"))
    page = page_as(lead)
    page.goto(f"/projects/{project.pk}/")
    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Archive the project").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)

    copy = empty_project(lead, scale=("low", "high"))
    page.goto(f"/projects/{copy.pk}/upload/")
    page.locator("input[type=file]").first.set_input_files(path)
    page.get_by_role("button", name="Upload", exact=True).click()
    page.wait_for_url("**/imports/*/")
    run_jobs()
    page.get_by_role("button", name="Import the archive").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("status")).to_contain_text("scale is now: healthy, severe")
    assert copy.images.get().regions.count() == 1
    assert not copy.batches.get().uploads.exists()
