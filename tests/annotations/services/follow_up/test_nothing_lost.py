"""Follow-up through merges, imports of images, erasure, exports and archives."""

from datetime import date
from io import BytesIO
from zipfile import ZipFile

import pytest

from annotations.models import FollowUp
from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_archive
from annotations.services.exporting.exports import write_export
from annotations.services.follow_up.importing import import_follow_up
from annotations.services.follow_up.recording import Course, record_follow_up
from annotations.services.follow_up.versions import name_version
from annotations.services.records.editing import add_case
from annotations.services.records.erasure import erase_patient
from annotations.services.records.merging_cases import merge_cases
from annotations.sheets.follow_up.reading import Choices
from oralsite.progress import no_progress
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from oralsite.refusal import Refusal
from tests.annotations.services.follow_up.recorded import record, recorded
from tests.annotations.services.importing.importing import command, import_images

IMAGES = "file,patient,case,diagnosis\na.jpg,P1,C1,severe\nb.jpg,P1,C2,severe\n"
PICTURES = {"a.jpg": 1, "b.jpg": 2}


@pytest.fixture
def twin(cases):
    return add_case(patient=cases[0].patient, values={"code": "C1b"}, actor=None)


def exported(project, *parts):
    write_export(project=project, parts=parts, site=None, target=(target := BytesIO()), progress=no_progress)
    return target


def test_a_merge_brings_the_follow_up_with_its_history_and_leaves_versions_alone(project, cases, twin):
    record(cases[1], 100)
    version = name_version(project=project, name="First", actor=None)
    record(twin, 400)
    record(twin, 500, death=500)
    merge_cases(kept=cases[0], other=twin, actor=None)
    assert recorded(project)["C1"] == Course(500, death=500)
    assert [one.days for one in cases[0].follow_ups.order_by("revision")] == [400, 500]
    assert recorded(project, version) == {"C2": Course(100)}


def test_a_merge_that_would_drop_follow_up_or_change_a_version_is_refused(project, cases, twin):
    record(cases[0], 300)
    record(twin, 400)
    with pytest.raises(Refusal, match="different follow-up"):
        merge_cases(kept=cases[0], other=twin, actor=None)
    record_follow_up(case=twin, course=None, actor=None)
    version = name_version(project=project, name="First", actor=None)
    with pytest.raises(Refusal, match="is in version “First”"):
        merge_cases(kept=twin, other=cases[0], actor=None)
    merge_cases(kept=cases[0], other=twin, actor=None)
    assert recorded(project) == recorded(project, version) == {"C1": Course(300)}


def test_undoing_an_import_keeps_a_case_with_follow_up(project):
    number = import_images(project, IMAGES, PICTURES)["import"]
    record(project.cases.get(code="C1"), 400)
    staying = command("undo_import", project.name, number)["staying"]
    assert any("follow-up" in one["reason"] for one in staying)
    assert [case.code for case in project.cases.all()] == list(recorded(project)) == ["C1"]


def test_a_sheet_that_would_empty_a_followed_case_is_held_back_and_never_removes_it(project):
    import_images(project, IMAGES, PICTURES)
    record(case := project.cases.get(code="C1"), 400)
    refiled = IMAGES.replace("C1", "C2")
    assert {one["reason"] for one in import_images(project, refiled)["held"]} == {"followed"}
    assert case.images.exists()
    import_images(project, refiled, None, "--accept")
    assert (case.images.exists(), recorded(project)) == (False, {"C1": Course(400)})


def test_erasing_a_patient_removes_every_revision(project, cases):
    for case in cases[:2]:
        record(case, 400)
    name_version(project=project, name="First", actor=None)
    record(cases[0], 500)
    erase_patient(patient=cases[0].patient, typed="P1", actor=None)
    assert [one.case for one in FollowUp.objects.all()] == [cases[1]]


@pytest.mark.parametrize("member", ["tables/follow_up.csv", "tables.xlsx"])
@pytest.mark.parametrize("dates", [(), ("dates",)])
def test_an_exported_table_imports_as_the_same(project, cases, tmp_path, member, dates):
    record(cases[0], 900, date(2011, 3, 4), 700, 300, 900, "laser")
    record(cases[1], 21.915, transformation=21.915)
    record(cases[2], 0)
    before, zipped = recorded(project), ZipFile(exported(project, "csv", "xlsx", *dates))
    assert (b"2011" in zipped.read("tables/follow_up.csv")) == bool(dates)
    (path := tmp_path / member.rpartition("/")[2]).write_bytes(zipped.read(member))

    def bring():
        return import_follow_up(project=project, site=None, path=path, choices=Choices(), actor=None).plan

    assert bring().unchanged == 3
    FollowUp.objects.all().delete()
    bring()
    assert recorded(project) == before | ({} if dates else {"C1": Course(900, None, 700, 300, 900, "laser")})


def test_an_archive_keeps_what_each_version_means(project, lead, cases, tmp_path):
    for days in (400, 500):
        record(cases[0], days, date(2011, 3, 4))
        name_version(project=project, name=str(days), actor=lead)
    record_follow_up(case=cases[0], course=None, actor=lead)
    (path := tmp_path / "archive.zip").write_bytes(exported(project, "archive").getvalue())
    copy = create_project(name="Copy", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead)
    with open_archive(path) as archive:
        import_archive(project=copy, archive=archive, actor=None, progress=no_progress)
    held = {one.name: recorded(copy, one)["C1"] for one in copy.follow_up_versions.all()}
    assert held == {str(days): Course(days, date(2011, 3, 4)) for days in (400, 500)}
    assert recorded(copy) == {}
