"""The project's own fields on pages and routes."""

import json
from urllib.parse import parse_qsl

from django.urls import reverse

from annotations.models import Case, Patient, Task
from oralsite.projects.roles import Role
from tests.annotations.services.importing.importing import import_images
from tests.factories import add_image, add_member, with_token


def listed(client, project, query, route="cases"):
    page = client.get(reverse(route, args=[project.pk]), query).context["page"]
    return sorted(map(str, page))


def test_lists_filter_by_the_typed_value(project, defined, define, lead, as_user):
    client = as_user(lead)
    define('2019 "a"', kind="yes_no")
    Case.objects.filter(code="C4").update(extra={'2019 "a"': "1", "ki67": "3"})
    for query, codes in [
        ({"extra.ki67.min": "12,5"}, ["C1", "C2"]),
        ({"extra.ki67.min": "0", "extra.ki67.max": "13"}, ["C1", "C4"]),
        ({"extra.ki67": "(unfit)"}, ["C3"]),
        ({"extra.ki67.min": "much"}, []),
        ({"extra.betel": "(blank)"}, ["C4"]),
        ({"extra.type": "Flat", "extra.betel": "no"}, ["C3"]),
        ({"extra.biopsy date.max": "2020-04-04"}, ["C1"]),
        ({'extra.2019 "a"': "yes"}, ["C4"]),
    ]:
        assert listed(client, project, query) == codes, query
    assert listed(client, project, {"extra.betel": "yes"}, "patients") == ["P1"]
    found = with_token(lead).get(f"/api/projects/{project.pk}/cases/", {"extra.ki67": "under-10"}).json()
    assert [one["code"] for one in found["results"]] == ["C4"]


def test_the_cohorts_numbers_open_their_cases_and_keep_to_a_members_site(
    project, defined, lead, north, as_user
):
    client, url = as_user(lead), reverse("cohort", args=[project.pk])
    groups = dict(client.get(url).context["groups"])
    assert "biopsy date" not in groups
    cells = {row.label: row.cells[-1] for row in groups["Ki-67 (%)"]}
    assert {label: cell.figure for label, cell in cells.items()} == {
        "Median (quartiles)": "12.5",
        "Under 10": "1",
        "10 or more": "2",
        "Does not fit": "1",
    }
    assert listed(client, project, parse_qsl(cells["10 or more"].query)) == ["C1", "C2"]
    confined = as_user(add_member(project, "north", Role.CURATOR, site=north))
    groups = dict(confined.get(url).context["groups"])
    assert [(row.label, row.cells[-1].figure) for row in groups["betel"]] == [("Yes", "2"), ("No", "1")]


def opened(client, url):
    form = client.get(url).context["form"]
    values = {field.name: field.value() or "" for field in form}
    return values | {"seen": json.dumps(form.initial["seen"])}


def test_a_form_checks_what_is_typed_and_leaves_the_rest_as_stored(defined, lead, as_user):
    client, case = as_user(lead), Case.objects.get(code="C3")
    url, before = reverse("case-edit", args=[case.pk]), case.extra
    form = opened(client, url)
    assert (form["extra.type"], form["extra.biopsy%20date"]) == ("Flat", "2021-07-06")
    assert client.post(url, form | {"colour": "white"}).status_code == 302
    assert Case.objects.get(pk=case.pk).extra == before
    refused = client.post(url, form | {"extra.ki67": "3 cm"}).context["form"]
    assert refused.errors == {"extra.ki67": ["“3 cm” is not a single number in %."]}
    by_name = client.post(url, form | {"extra_name": "Betel", "extra_value": "yes"}).context["form"]
    assert list(by_name.errors) == ["extra_value"]
    client.post(url, form | {"extra.ki67": "7,5 %", "extra.type": ""})
    assert Case.objects.get(pk=case.pk).extra == {"ki67": "7.5", "biopsy date": "06/07/2021"}


def test_many_are_edited_together(project, defined, lead, as_user):
    url = reverse("cases-edit", args=[project.pk], query={"all": "1", "extra.type": "Flat"})
    as_user(lead).post(url, {"expected": 2, "extra.ki67": "5%", "clear": ["extra.biopsy%20date"]})
    edited = Case.objects.filter(code__in=["C1", "C3"]).order_by("code")
    assert [one.extra for one in edited] == [{"ki67": "5", "type": "Flat"}, {"ki67": "5", "type": "flat"}]
    assert Case.objects.get(code="C2").extra["ki67"] == "40%"


def test_the_page_lists_what_would_not_fit_before_anything_is_saved(project, imported, lead, as_user):
    client, url = as_user(lead), reverse("field-new", args=[project.pk], query={"column": "ki67"})
    assert [one.text for one in client.get(url).context["page"]] == ["high"]
    typed = {"label": "Ki-67", "of_patient": "False", "kind": "number", "unit": ""}
    assert [one.text for one in client.post(url, typed).context["page"]] == ["40%", "high"]
    assert list(client.post(url, typed | {"bands": "5,10", "save": ""}).context["form"].errors) == ["bands"]
    assert not project.own_fields.exists()
    client.post(url, typed | {"unit": "%", "bands": "20; 7,5", "save": ""})
    assert project.own_fields.get().bands == [7.5, 20]


def test_a_script_finds_its_keys_where_they_were(defined, lead):
    api, case = with_token(lead), Case.objects.get(code="C3")
    url = f"/api/cases/{case.pk}/"
    shown = api.get(url).json()
    assert shown["extra"] == {"ki67": "high", "betel": "Não", "type": "flat", "biopsy date": "06/07/2021"}
    assert shown["own_fields"] == {"ki67": None, "betel": False, "type": "Flat", "biopsy date": "2021-07-06"}
    assert api.patch(url, {"extra": shown["extra"]}, format="json").json() == shown
    refused = api.patch(url, {"extra": {"betel": "yes", "ki67": "low"}}, format="json")
    assert (refused.status_code, list(refused.json())) == (400, ["extra.ki67"])
    assert Patient.objects.get(pseudonym="P2").extra == {"betel": "Não"}
    api.patch(url, {"own_fields": {"betel": True, "ki67": 0, "type": None}}, format="json")
    assert Patient.objects.get(pseudonym="P2").extra == {"betel": "yes"}
    assert Case.objects.get(pk=case.pk).extra == {"ki67": "0", "biopsy date": "06/07/2021"}


def test_a_script_may_send_back_all_that_it_read_with_one_change(defined, lead):
    api, url = with_token(lead), f"/api/cases/{Case.objects.get(code='C3').pk}/"
    shown = api.get(url).json()
    sent = {"own_fields": shown["own_fields"] | {"type": "Nodular"}}
    assert api.patch(url, sent, format="json").json()["extra"] == shown["extra"] | {"type": "Nodular"}
    sent = {"extra": shown["extra"], "own_fields": shown["own_fields"] | {"ki67": 1.125}}
    assert api.patch(url, sent, format="json").json()["own_fields"] == sent["own_fields"]
    sent = {"extra": {"betel": "yes"}, "own_fields": sent["own_fields"] | {"ki67": ""}}
    changed = api.patch(url, sent, format="json").json()
    assert (changed["own_fields"]["betel"], "ki67" in changed["extra"]) == (True, False)


def test_a_blinded_annotator_reaches_no_field(project, defined, annotator, lead, as_user):
    image = add_image(project, patient="P1", case="C2")
    Task.objects.create(image=image, annotator=annotator, number=1)
    project.hide_diagnosis = True
    project.save()
    client, ids = as_user(annotator), f"projects/{project.pk}"
    workspace = client.get(reverse("image", args=[image.pk]))
    assert workspace.status_code == 200
    assert [word for word in (b"Nodular", b"ki67", b"Ki-67", b"betel") if word in workspace.content] == []
    lists = [
        f"/{root}{ids}/{rows}/" for root in ("", "api/") for rows in ("images", "cases", "cohort", "fields")
    ]
    one = [f"/api/cases/{image.case_id}/", f"/api/fields/{defined['ki67'].pk}/unfit/"]
    assert {url: client.get(url).status_code for url in (*lists, *one)} == dict.fromkeys((*lists, *one), 404)


def test_whoever_is_listed_a_diagnosis_has_seen_it(project, define, lead, as_user):
    import_images(
        project,
        "patient,diagnosis,WHO grade\nP1,healthy,1\nP2,severe,severe\n",
        None,
        "--column",
        "diagnosis=diagnosis",
    )
    as_user(lead).get(reverse("field", args=[define("WHO grade", kind="number").pk]))
    assert [str(case) for case in Case.objects.filter(sightings__user=lead)] == ["P2"]
