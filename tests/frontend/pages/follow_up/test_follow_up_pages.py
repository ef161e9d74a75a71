import re
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.models import Export
from annotations.services.follow_up.importing import import_follow_up
from annotations.services.follow_up.recording import Course
from annotations.services.follow_up.versions import name_version
from annotations.sheets.follow_up.reading import Choices
from oralsite.projects.roles import Role
from tests.annotations.services.follow_up.recorded import record, recorded
from tests.factories import add_empty_case, add_member, run_jobs, with_token

START = date(2011, 3, 4)


@pytest.fixture
def case(north):
    return add_empty_case(north, "P1", "C1")


@pytest.fixture
def client(lead, as_user):
    return as_user(lead)


def text_of(response):
    return " ".join(re.sub("<[^>]+>", " ", response.text).split())


def test_the_form_takes_dates_and_refuses_an_end_before_its_start(project, case, client):
    url, typed = reverse("follow-up-edit", args=[case.pk]), {"seen": 0, "start": "2011-03-04"}
    refused = client.post(url, typed | {"days": "2010-03-04"})
    assert refused.context["form"].errors == {"days": ["The last contact is before the start."]}
    client.post(url, typed | {"transformation": "2012-03-04", "treatment": "laser"})
    assert recorded(project) == {"C1": Course(366, START, 366, treatment="laser")}


def test_the_form_takes_months_and_rounds_nothing_that_was_left_alone(project, case, client):
    record(case, 1000, transformation=400)
    url = reverse("follow-up-edit", args=[case.pk])
    shown = client.get(url).context["form"].initial
    assert (shown["days"], shown["transformation"]) == ("32.85", "13.14")
    client.post(url, {name: value or "" for name, value in shown.items()} | {"days": "36,0"})
    assert recorded(project) == {"C1": Course(1095.75, transformation=400)}


def test_a_stale_form_overwrites_and_withdraws_nothing_until_it_is_sent_again(project, case, client):
    url = reverse("follow-up-edit", args=[case.pk]) + "?in=days"
    record(case, 400)
    stale = client.post(url, {"seen": 0, "days": "500"})
    assert "changed after you opened it" in stale.text
    client.post(url, {"seen": 0, "withdraw": ""})
    assert recorded(project) == {"C1": Course(400)}
    client.post(url, {"seen": stale.context["form"]["seen"].value(), "days": "500"})
    assert recorded(project) == {"C1": Course(500)}
    client.post(url, {"seen": 2, "withdraw": ""})
    assert recorded(project) == {}
    assert "Withdrawn Revision 3" in text_of(client.get(reverse("case", args=[case.pk])))


def test_who_sees_outcomes_and_who_sees_dates(project, case, as_user):
    record(case, 900, START, transformation=700)
    name_version(project=project, name="First", actor=None)
    urls = [reverse(name, args=[case.pk]) for name in ("case", "follow-up-edit", "api-case", "api-follow-up")]
    urls += [reverse("api-follow-up-revisions", args=[case.pk]), reverse("patient", args=[case.patient_id])]
    of_project = "cases cohort follow-up api-cases api-follow-ups api-follow-up-versions"
    urls += [reverse(name, args=[project.pk]) for name in of_project.split()]
    outcomes, dates = set(), set()
    for role in set(Role) - {Role.LEAD}:
        client = as_user(add_member(project, role.value, role))
        for url in urls:
            served = client.get(url).text
            if re.search(r"[Tt]ransformation|23\.0 months", served):
                outcomes.add(role)
            if re.search(r"Mar 2011|2011-03|Feb 2013|2013-02", served):
                dates.add((role, url.startswith("/api/")))
    assert outcomes == {Role.CURATOR, Role.REVIEWER, Role.VIEWER}
    assert dates == {(Role.CURATOR, False)}


def test_the_page_counts_who_is_at_risk_now_and_in_a_version(project, north, south, case, client, as_user):
    url = reverse("follow-up", args=[project.pk])
    assert "No follow-up yet" in client.get(url).text
    record(case, 900, transformation=700, treatment="laser")
    record(add_empty_case(south, "P2", "C2"), 900, transformation=90)
    add_empty_case(north, "P3", "C3")
    client.post(url, {"name": "First"})
    record(case, 900)
    assert "2 of 3. At risk: 1, of which 0 transformed" in text_of(client.get(url))
    named = client.get(url, {"version": 1, "show": "early"})
    counted = {row["group"].key: row["totals"].cases for row in named.context["rows"]}
    assert counted == {"at_risk": 1, "laser": 1, "no_follow_up": 1, "early": 1}
    assert [one.code for one, *_rest in named.context["listed"]] == ["C2"]
    assert "At risk: 2, of which 2 transformed" in text_of(client.get(url, {"version": 1, "window": 0}))

    confined = as_user(add_member(project, "southern", Role.CURATOR, site=south))
    own = confined.get(url)
    assert (own.context["total"], own.context["versions"][0][1]["cases"]) == (1, 1)
    assert confined.post(url, {"name": "Mine"}).status_code == 404


def test_a_sheet_is_asked_about_previewed_and_imported_for_one_site(project, north, south, case, as_user):
    record(case, 900, transformation=700)
    add_empty_case(south, "P2", "C2")
    client = as_user(add_member(project, "northern", Role.CURATOR, site=north))

    def send(**answers):
        sheet = SimpleUploadedFile("sheet.csv", b"case,time,status\nC1,36,A\nC2,36,A")
        return client.post(reverse("follow-up-import", args=[project.pk]), {"sheet": sheet, **answers})

    asked = send(**{"import": "yes"})
    assert "Say what these stand for in “status”: A." in asked.text
    suffix = asked.context["choices"].suffix
    answers = {f"values-{suffix}": "outcome:a=none", f"unit-{suffix}": "months"}
    preview = text_of(send(**answers))
    assert "A recorded event would disappear." in preview
    assert "Last contact: 29.6 months → 36.0 months Transformation: 23.0 months → –" in preview
    assert "3 C2 No case that you can edit has this name." in preview
    send(**answers, **{"import": "yes"})
    assert recorded(project) == {"C1": Course(900, transformation=700)}
    send(**answers, **{"import": "yes", f"accept-{suffix}": f"{case.pk}.1"})
    assert recorded(project) == {"C1": Course(1095.75)}


def test_the_sheet_to_fill_in_can_be_imported(project, case, client):
    sheet = SimpleUploadedFile(
        "sheet.xlsx", client.get(reverse("follow-up-template", args=[project.pk])).getvalue()
    )
    plan = client.post(reverse("follow-up-import", args=[project.pk]), {"sheet": sheet}).context["preview"]
    assert (plan.obstacle, plan.blank) == (None, 1)
    assert list(plan.roles.values())[3:] == [
        *(
            "start",
            "last_contact",
            "duration",
            "transformation_date",
            "recurrence_date",
            "death_date",
            "treatment",
        )
    ]


def test_only_a_lead_exports_dates_or_downloads_them(project, case, client, as_user):
    curator, url = (
        as_user(add_member(project, "curator", Role.CURATOR)),
        reverse("exports", args=[project.pk]),
    )
    assert "Only a lead can export dates" in curator.post(url, {"tables": "csv", "dates": "on"}).text
    client.post(url, {"tables": "csv", "dates": "on"})
    run_jobs()
    download = reverse("export-download", args=[Export.objects.get().pk])
    responses = [one.get(download) for one in (client, curator)]
    assert [one.status_code for one in responses] == [200, 404]
    assert responses[0].getvalue()


def test_the_api_keeps_the_start_refuses_stale_writes_and_lists_a_version(project, lead, case):
    api, url = with_token(lead), reverse("api-follow-up", args=[case.pk])
    api.put(url, {"days": 400, "start": "2011-03-04"}, format="json")
    api.post(reverse("api-follow-up-versions", args=[project.pk]), {"name": "First"}, format="json")
    assert api.put(url, {"days": 500, "revision": 0}, format="json").status_code == 409
    assert list(api.put(url, {"days": 500, "death": 600}, format="json").json()) == ["death"]
    assert api.put(url, {"days": 500, "revision": 1}, format="json").json()["revision"] == 2
    assert recorded(project) == {"C1": Course(500, START)}
    listed = reverse("api-follow-ups", args=[project.pk])
    assert [api.get(listed + query).json()["results"][0]["days"] for query in ("", "?version=1")] == [
        500,
        400,
    ]
    assert api.get(listed + "?version=2").status_code == 404
    sheet = SimpleUploadedFile("sheet.csv", b"case,time,event\nC1,30,1")
    asked = api.post(reverse("api-follow-up-import", args=[project.pk]), {"sheet": sheet}, format="multipart")
    assert (asked.status_code, asked.json()["asks"]) == (400, "unit")


def test_cases_of_one_patient_that_disagree_on_the_death_are_named(project, case, north, client, tmp_path):
    other, sheet = case.patient.cases.create(project=project, code="C2"), tmp_path / "sheet.csv"
    record(add_empty_case(north, "P2", "C3"), 900)
    record(other, 2000, start=START)
    url = reverse("follow-up", args=[project.pk])

    def named(code, start, death):
        sheet.write_text(f"case,start,date of transformation,date of death\n{code},{start},,{death}\n")
        done = import_follow_up(
            project=project, site=None, path=sheet, choices=Choices(), actor=None, accept=True
        )
        listed = [one.code for one, *_rest in client.get(url, {"show": "deaths"}).context["listed"]]
        return "death: P1." in " ".join(done.as_json()["notes"]), "disagree" in client.get(url).text, listed

    assert named("C1", "2010-01-01", "2013-05-06") == (True, True, ["C1", "C2"])
    assert named("C2", START, "2014-05-06") == (True, True, ["C1", "C2"])
    assert named("C2", START, "2013-05-06") == (False, False, [])
