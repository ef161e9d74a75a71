from django.urls import reverse
from playwright.sync_api import expect

from annotations.models import Case, Patient
from tests.annotations.services.importing.importing import by_hand, filed, import_images
from tests.factories import run_jobs

HEAD = "file,patient,case,diagnosis,age\n"


def test_a_curator_accepts_one_held_change_then_another_and_undoes_that(page_as, lead, project, tmp_path):
    first = HEAD + "a.jpg,P1,C1,healthy,50\nb.jpg,P2,C2,healthy,60\nc.jpg,P3,,healthy,70\n"
    import_images(project, first, {"a.jpg": 1, "b.jpg": 2, "c.jpg": 3})
    for case in Case.objects.filter(code__startswith="C").exclude(code="c"):
        by_hand(case, lead, reference="severe")
    (tmp_path / "next.csv").write_text(first.replace("50", "51").replace("c.jpg,P3,", ",P3,C3"))
    page = page_as(lead)

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.locator("progress")).to_be_visible()
        run_jobs()

    page.goto(reverse("upload", args=[project.pk]))
    page.get_by_label("Choose files").set_input_files(tmp_path / "next.csv")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text("Looking through the files")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Changes: 1. Held back: 3.")).to_be_visible()
    page.get_by_label("Accept P1 / C1").check()
    expect(page.get_by_text("Changes: 2. Held back: 2.")).to_be_visible()
    page.get_by_label("Add as a new case instead").check()
    expect(page.get_by_text("Held back: 1. Refused: 0. New cases: 1.")).to_be_visible()
    press("Import")
    expect(page.get_by_text("1 change was held back.")).to_be_visible()
    assert [one[2:4] for one in filed()] == [
        ("C1", "healthy"),
        ("C2", "severe"),
        ("C3", "healthy"),
        ("c", "healthy"),
    ]

    press("Review them")
    page.get_by_label("Accept all").check()
    expect(page.get_by_text("Changes: 1. Held back: 0.")).to_be_visible()
    press("Import")
    page.get_by_role("link", name="See or undo the changes").click()
    assert Case.objects.get(code="C2").reference == "healthy"
    page.get_by_role("link", name="Undo this import").click()
    press("Undo the import")
    expect(page.get_by_text("This import was undone")).to_be_visible()
    assert (Case.objects.get(code="C2").reference, Patient.objects.get(pseudonym="P1").age) == ("severe", 51)
