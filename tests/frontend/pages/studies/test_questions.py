"""Forms that ask before they take something doubtful, and the facts that an import asks for."""

import re
from datetime import date
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from oralsite.projects.models import Project, User
from raters.models import Aid, Read
from raters.services.design.drafts import draft_study
from tests.raters.studies import H, S, add_cases, add_model, add_study


@pytest.fixture
def client(lead, as_user):
    return as_user(lead)


def confirmed(client, address, values):
    """The first try must be asked about."""
    page = client.post(address, values).text
    assert "Should “healthy” count as positive, but the worse “severe” as negative?" in page
    assert client.post(address, values | {"meant": "on"}).status_code == 200
    box = re.search(r'<input type="checkbox" name="meant"[^>]*>', page)[0]
    assert "checked" not in box
    return client.post(address, values | {"meant": unescape(re.search('value="(.*?)"', box)[1])})


def test_the_wizard_asks_about_a_milder_positive_grade(project, client):
    add_cases(project, H, S)
    study = draft_study(project=project, name="Draft", actor=None)
    confirmed(client, reverse("study-step", args=[study.pk, "form"]), {"grades": f"{H}, {S}", "positives": H})
    study.refresh_from_db()
    assert study.positive == [H]


def test_an_amendment_asks_about_it_once(project, client):
    add_cases(project, H, S)
    address = reverse("study-change", args=[(study := add_study(project)).pk, "comparison"])
    values = {"comparison": "none", "measure": "accuracy", "positive": [H], "reason": "Protocol"}
    assert confirmed(client, address, values).status_code == 302
    assert client.post(address, values | {"measure": "auc"}).status_code == 302
    assert study.amendments.count() == 2


def test_a_new_project_asks_about_it(lead, client):
    User.objects.filter(pk=lead.pk).update(is_superuser=True)
    confirmed(
        client,
        reverse("project-new"),
        {"name": "Lip", "template": "own", "grades": f"{H}, {S}", "positive": H},
    )
    assert Project.objects.get(name="Lip").positive == [H]


@pytest.fixture
def aided(project, rater):
    model = add_model(project, dict.fromkeys(add_cases(project, H, S), 0.5))
    return add_study(project, rater, model=model, aid=Aid.ALONGSIDE)


def sheet():
    return SimpleUploadedFile("reads.csv", b"case,round,rater-a\nC000,2,severe\n")


def test_the_import_form_asks_and_records(aided, client, lead):
    def send(**values):
        facts = {"source": "on glass", "blinded": "no", "answers_seen": "yes", "read_from": "2020-01-06"}
        address = reverse("study-change", args=[aided.pk, "import"])
        return client.post(address, {"sheet": sheet(), **facts, **values}, follow=True)

    assert list(send().context["form"].errors) == ["condition"]
    assert 'type="checkbox" name="despite_design"' in send(condition="unaided").text
    assert "Reads imported: 1" in send(condition="unaided", despite_design="on").text
    stored = aided.imports.values_list("blinded", "independent", "answers_seen", "read_from", "author").get()
    assert stored == (False, None, True, date(2020, 1, 6), lead.pk)


def test_the_route_asks_too_and_takes_any_of_the_facts(aided, client):
    def send(**values):
        return client.post(
            f"/api/studies/{aided.pk}/read-imports/", {"sheet": sheet(), "made": "paper", **values}
        )

    assert "Were these reads made with the model's help?" in send().json()["detail"]
    assert send(condition="aided", answers_seen="false", medium="print").json()["added"] == 1
    client.post(f"/api/studies/{aided.pk}/close/")
    history = client.get(f"/api/studies/{aided.pk}/statistics/").json()["history"]
    [imported] = history["reading"]["imported"]
    assert [imported[one] for one in ("medium", "blinded", "answers_seen", "aided")] == [
        "print",
        None,
        False,
        1,
    ]
    assert history["counts"]["total"] == {"due": 4, "made": 1, "imported": 1, "missing": 3}
    assert Read.objects.get().aid_threshold is None
