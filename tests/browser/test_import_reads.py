from django.urls import reverse
from playwright.sync_api import expect

from raters.models import Read
from tests.raters.studies import H, S, add_cases, add_study


def test_a_lead_says_how_a_sheet_of_reads_is_read(page_as, lead, project, rater, tmp_path):
    add_cases(project, H, S)
    study = add_study(project, rater)
    rows = [f"{case},{who},{S}" for case in ("C000", "C001") for who in ("Łódź 1", "Łódź 2")]
    (tmp_path / "reads.csv").write_bytes("\n".join(["case,who,what", *rows]).encode("cp1250"))
    page = page_as(lead)
    page.goto(reverse("study-change", args=[study.pk, "import"]))
    page.get_by_label("Where and how they were made").fill("On glass")
    page.get_by_label("Sheet", exact=True).set_input_files(tmp_path / "reads.csv")
    expect(page.get_by_role("status")).to_contain_text("Say which column")

    page.get_by_label("Do the letters look right?").select_option("cp1250")
    expect(page.get_by_text("Łódź 1 · Łódź 2", exact=True)).to_be_visible()
    page.get_by_label("who", exact=True).select_option(label="Name of the rater")
    page.get_by_label("what", exact=True).select_option(label="Rating")
    expect(page.get_by_role("status")).to_contain_text("Cases in the sheet: 2. Raters: Łódź 1, Łódź 2.")
    assert not Read.objects.exists()

    page.get_by_label("Add the sheet's raters").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Reads imported: 4. Already there: 0.")).to_be_visible()
