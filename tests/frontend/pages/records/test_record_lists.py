import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotations.models import Case, Patient, Sighting
from oralsite.projects.roles import Role
from tests.factories import add_image, add_member, add_region
from tests.many_records import add_records

LISTS = ("images", "cases", "patients", "api-images", "api-cases", "api-patients")


@pytest.fixture
def get(project, lead, as_user):
    client = as_user(lead)
    return lambda name, query="": client.get(f"{reverse(name, args=[project.pk])}?{query}")


def test_cases_and_images_answer_the_same_searches_and_filters(project, get):
    first = add_image(project, patient="Évora-7", case="A", diagnosis="severe")
    second = add_image(project, patient="100%", case="B", site="South")
    Patient.objects.filter(cases__code="A").update(age=61, sex="female")
    Case.objects.filter(code="A").update(extra={"Note": "Lesão branca"})
    Case.objects.filter(code="B").update(exclusion_reason="Blurred", oral_site="lip")
    add_region(first)
    expected = {
        "": "AB",
        "q=+évora+": "A",
        "q=%25": "B",
        "reference=severe": "A",
        "reference=(blank)": "B",
        "sex=(blank)": "B",
        "age_min=61&age_max=61": "A",
        "age_min=62": "",
        "age_min=99999999999999999999": "",
        "age_unknown=yes": "B",
        "excluded=yes": "B",
        "excluded=no": "A",
        "oral_site=lip": "B",
        "details=lesão": "A",
        "details=blurr": "B",
        f"site={second.case.patient.site_id}": "B",
        "reference=typo": "",
        "sort=nonsense": "",
    }
    for query, codes in expected.items():
        assert "".join(case.code for case in get("cases", query).context["page"]) == codes, query
        assert "".join(image.case.code for image in get("images", query).context["page"]) == codes, query
    assert list(get("images", "outlined=no").context["page"]) == [second]
    assert [image.region_count for image in get("images").context["page"]] == [1, 0]
    assert get("api-cases", "reference=typo").status_code == 400


@pytest.mark.parametrize("sort", ["case", "-case", "reference", "-age"])
@pytest.mark.parametrize("few", [20, 500])
def test_pages_hold_each_row_once_and_in_order(project, north, get, monkeypatch, sort, few):
    monkeypatch.setattr("annotations.services.records.paging.FEW", few)
    add_records(project, [north], range(53))
    whole = get("api-cases", f"sort={sort}").json()["results"]
    pages = [get("api-cases", f"sort={sort}&page_size=10&page={n}").json()["results"] for n in range(1, 7)]
    assert [row for page in pages for row in page] == whole
    assert len({row["id"] for row in whole}) == 53
    if sort.endswith("case"):
        assert [row["code"] for row in whole] == sorted((r["code"] for r in whole), reverse=sort == "-case")


def test_a_longer_list_makes_no_more_queries(project, north, south, get):
    def counts():
        found = {}
        for name in (*LISTS, "cohort", "project"):
            for query in ("", "q=0&page=" + ("last" if "api" in name else "99"), f"site={north.pk}"):
                Sighting.objects.all().delete()  # so that each page has its sightings to record
                with CaptureQueriesContext(connection) as made:
                    assert get(name, query).status_code == 200
                found[name, query] = len(made)
        return found

    add_records(project, [north], range(2))
    get("images", "")  # a session's first request notes the time
    few = counts()
    add_records(project, [north, south], range(2, 120))
    get("images", "")  # and the first after new records looks for similar names, once
    assert counts() == few


def test_each_number_of_the_cohort_opens_as_many_cases(project, north, south, get):
    add_records(project, [north, south], range(40))
    for scope in ("", f"site={south.pk}"):
        (_, (cases, _)), *groups = get("cohort", scope).context["groups"]
        for _, rows in groups:
            counted = [row for row in rows if not row.label.startswith("Median")]
            assert sum(int(row.cells[-1].figure) for row in counted) == int(cases.cells[-1].figure)
            for cell in (cell for row in counted for cell in row.cells[2:] if cell.query):
                assert get("api-cases", cell.query).json()["count"] == int(cell.figure), cell.query
    assert int(cases.cells[-1].figure) == project.cases.included().filter(patient__site=south).count()


def test_the_cohort_gives_the_median_age_and_counts_a_patient_once(project, north, get):
    for patient, age, diagnosis in [("A", 40, "healthy"), ("A", 40, "severe"), ("B", 70, "severe")]:
        add_image(project, patient=patient, diagnosis=diagnosis)
        project.patients.filter(pseudonym=patient).update(age=age)
    groups = dict(get("cohort").context["groups"])
    assert [cell.figure for cell in groups[""][1].cells] == ["1", "2", "2"]
    assert [cell.figure for cell in groups["Age"][0].cells] == ["40", "55", "40"]


def test_a_confined_member_sees_nothing_of_another_site(project, north, south, as_user):
    ours = add_image(project, patient="Ours", case="Own")
    theirs = add_image(project, patient="Secret", case="Secret", name="Secret.png", site="South")
    client = as_user(add_member(project, "confined", Role.CURATOR, site=north))
    own, other = (
        {
            **dict.fromkeys(("patient", "patient-edit", "patient-erase", "case-new"), image.case.patient_id),
            **dict.fromkeys(("case", "case-edit"), image.case_id),
            **dict.fromkeys(("image-edit", "image-move"), image.pk),
        }
        for image in (ours, theirs)
    )
    wide = (*LISTS, "project", "cohort", "patient-new", "cases-edit", "patients-edit", "images-edit")
    for name, pk in (own | dict.fromkeys(wide, project.pk)).items():
        response = client.get(reverse(name, args=[pk]), {} if "api" in name else {"all": "yes"})
        assert response.status_code == 200, name
        assert "Secret" not in response.text, name
        assert "South" not in response.text, name
        if name in (*LISTS, "cohort") or name.endswith("s-edit"):
            assert (response.json()["count"] if "api" in name else response.context["total"]) == 1, name
    for name, pk in (other | {"sites": project.pk, "site-edit": south.pk, "image-remove": theirs.pk}).items():
        assert client.post(reverse(name, args=[pk])).status_code == 404, name

    for name in LISTS:
        asked = [client.get(reverse(name, args=[project.pk]), {"site": pk}) for pk in (south.pk, 9999)]
        assert [("valid choice" in r.text, "South" in r.text) for r in asked] == [(True, False)] * 2
    move = {"site": south.pk, "pseudonym": "Secret", "code": "?", "seen": ours.case_id}
    assert list(client.post(reverse("image-move", args=[ours.pk]), move).context["form"].errors) == ["site"]
    new = reverse("patient-new", args=[project.pk])
    assert client.post(new, {"pseudonym": "X", "site_id": south.pk}).context["form"].errors
    assert client.post(new, {"pseudonym": "Secret", "site_id": north.pk}).status_code == 302
    bulk = f"{reverse('cases-edit', args=[project.pk])}?id={theirs.case_id}"
    client.post(bulk, {"colour": "red", "expected": 1})
    assert not Case.objects.filter(colour="red").exists()


def test_who_may_look_and_who_may_edit(project, annotator, rater, outsider, as_user):
    image = add_image(project)
    case, patient = image.case_id, image.case.patient_id
    looks = {"case": case, "patient": patient, **dict.fromkeys((*LISTS, "cohort"), project.pk)}
    edits = {
        **dict.fromkeys(("patient-new", "cases-edit", "patients-edit", "images-edit", "sites"), project.pk),
        **dict.fromkeys(("patient-edit", "patient-erase", "case-new"), patient),
        **dict.fromkeys(("image-edit", "image-move", "image-remove"), image.pk),
        "case-edit": case,
    }
    for user, status in {annotator: 200, rater: 404, outsider: 404}.items():
        client = as_user(user)
        assert {client.get(reverse(name, args=[pk])).status_code for name, pk in looks.items()} == {status}
        assert {client.post(reverse(name, args=[pk])).status_code for name, pk in edits.items()} == {404}
    original = reverse("image-original", args=[image.pk])
    assert original not in as_user(annotator).get(reverse("case", args=[case])).text
