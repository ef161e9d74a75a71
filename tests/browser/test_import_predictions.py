from playwright.sync_api import expect

from tests.raters.studies import H, S, add_cases


def test_a_lead_answers_the_preview_and_an_error_keeps_the_sheet(page_as, project, lead):
    add_cases(project, S, S, H)
    page = page_as(lead)
    page.goto(f"/projects/{project.pk}/experiments/")
    page.get_by_role("link", name="Import predictions").click()
    sheet = b"case;net\nC000;0,9\nC001;0,3\nC002;0,1\nC777;0,5\n"
    page.get_by_label("Sheet", exact=True).set_input_files(
        {"name": "ai.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    expect(page.get_by_text("No column is headed")).to_be_visible()
    page.get_by_label("net", exact=True).select_option(label="Score")
    expect(page.get_by_text("Row 5 C777")).to_be_visible()

    page.get_by_label("Name of the model").fill("Vendor")
    page.get_by_label("No, from none of them").check()
    page.get_by_label("Threshold", exact=True).fill("a quarter")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("The threshold must be a number.")).to_be_visible()
    page.get_by_label("Threshold", exact=True).fill("0,25")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Rows imported: 3. Left out: 1.")).to_be_visible()
    expect(page.locator(".finding")).to_contain_text("found 2 of 2 positive cases")
