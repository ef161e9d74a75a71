from playwright.sync_api import expect

from tests.annotations.services.outlines.outline_files import as_bytes, command, feature, placed, square
from tests.factories import add_image, run_jobs


def test_a_curator_replaces_a_changed_outline_and_undoes_that(project, lead, page_as, tmp_path):
    add_image(project, name="a.png")
    (path := tmp_path / "a.geojson").write_bytes(as_bytes([feature("severe", square(2, 20))]))
    command("import_annotations", project.name, path)
    path.write_bytes(as_bytes([feature("severe", square(2, 30))]))

    page = page_as(lead)
    page.goto(f"/projects/{project.pk}/upload/")
    page.locator("input[type=file]").first.set_input_files(path)
    page.get_by_role("button", name="Upload", exact=True).click()
    page.wait_for_url("**/imports/*/")
    run_jobs()
    page.get_by_role("button", name="Import outlines").click()
    expect(page.get_by_role("radio", name="Replace")).to_be_checked()
    page.get_by_role("button", name="Import with these choices").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("status")).to_contain_text("Changed: 1.")
    assert placed() == [("a.png", "severe", 2, 2, 30, 30)]

    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Returned to their earlier state: 1.")).to_be_visible()
    assert placed() == [("a.png", "severe", 2, 2, 20, 20)]
