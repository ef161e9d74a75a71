"""A file that comes again, changed or not, and taking an import back."""

import re
import zipfile
from uuid import uuid4

import pytest
from django.urls import reverse
from shapely import MultiPolygon, box

from annotations.geometry.repair import from_geojson, to_geojson
from annotations.models import Comment, ImportedRegion, Region
from annotations.services.outlines.undoing import start_undo
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.annotations.services.outlines.outline_files import (
    as_bytes,
    coco,
    command,
    feature,
    outlines,
    picture,
    placed,
    square,
    upload,
)
from tests.factories import add_image, add_member, add_region, run_jobs

FIRST = [feature("mild", square(2, 12)), feature("mild", square(20, 30))]
MOVED = [feature("mild", [[2, 2], [12, 2], [16, 12], [2, 12]]), FIRST[1]]
TWO_PARTS = MultiPolygon([box(2, 2, 20, 20) - box(5, 5, 9, 9), box(30, 30, 40, 40)])


def areas():
    return sorted(outline.area for outline in outlines())


def edit(region, author, outline, *, deleted=False):
    change = RegionChange(uuid4(), region.version, region.kind, to_geojson(outline), region.label, deleted)
    return save_region(image=region.image, region_id=region.pk, change=change, author=author)


def exported(project, tmp_path, *options):
    command("export", project.name, path := tmp_path / f"{uuid4()}.zip", *options)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def undo(project, report, actor):
    start_undo(source=project.outline_imports.get(pk=report["import_id"]), actor=actor)
    run_jobs()
    return project.jobs.latest("pk").result


@pytest.mark.parametrize("name", ["a.geojson", "a_annotations.json"])
def test_a_moved_corner_is_held_until_accepted(image, bring, name):
    bring(FIRST)
    report = bring(MOVED, name=name)
    [held] = report["held"]
    assert (held["record"], held["field"], held["old"]) == ("a.png", "outline", "mild, 100 px² at (7, 7)")
    assert (report["changes"], report["added"], areas()) == ([], 0, [100, 100])

    report = bring(MOVED, "--accept", name=name)
    assert (report["changes"], report["held"], report["regions"], areas()) == ([held], [], 2, [100, 120])
    assert (bring(MOVED, name=name)["held"], Region.objects.count()) == ([], 2)
    assert len(bring(FIRST)["held"]) == 1


def test_the_smallest_move_on_a_slide_is_noticed(project, image, bring):
    project.images.update(width=50_000, height=50_000)
    corners = [[0, 0], [100, 9], [101, 9], [102, 9], [40_000, 9], [40_000, 40_000]]
    bring([feature("mild", corners)])
    corners[2][1] += 1
    assert len(bring([feature("mild", corners)])["held"]) == 1


def test_what_a_file_no_longer_has_or_calls_otherwise_is_offered(image, bring):
    bring(FIRST)
    report = bring([feature("severe", square(2, 12))], "--accept")
    assert [(one["field"], one["new"][:6]) for one in report["changes"]] == [
        ("label", "severe"),
        ("outline", ""),
    ]
    assert placed() == [("a.png", "severe", 2, 2, 12, 12)]
    assert len(bring([])["held"]) == 1
    assert bring([feature("severe", square(2, 12)), FIRST[1]])["added"] == 1


def test_another_persons_outline_of_the_same_lesion_is_its_own_region(image, bring):
    bring(FIRST)
    assert bring([feature("mild", square(3, 13))], name="a.json")["added"] == 1
    report = bring([feature("mild", square(1, 11))], "--keep-both")
    assert (report["added"], report["held"], len(areas())) == (1, [], 4)


def test_a_hand_edit_is_kept_and_named(image, bring, lead):
    bring(FIRST)
    edit(Region.objects.first(), lead, box(2, 2, 12, 14))
    assert bring(FIRST)["held"] == []
    [held] = bring(MOVED)["held"]
    assert ("by hand" in held["reason"], held["set_by"], areas()) == (True, str(lead), [100, 120])


def test_a_deleted_region_does_not_return_with_a_moved_corner(image, bring, lead):
    bring(FIRST)
    edit(Region.objects.first(), lead, box(2, 2, 12, 12), deleted=True)
    assert "was deleted" in bring(MOVED)["held"][0]["reason"]
    assert areas() == [100]


def test_regions_from_before_imports_were_recorded_are_known_and_compared(image, bring, lead):
    bring(FIRST)
    ImportedRegion.objects.all().delete()
    edit(Region.objects.last(), lead, box(40, 40, 45, 45))
    report = bring(MOVED)
    assert (report["added"], report["known"], len(report["held"])) == (0, 1, 1)


@pytest.mark.parametrize("names_regions", [True, False])
def test_a_region_of_several_parts_returns_from_aperio_as_itself(
    project, image, bring, lead, tmp_path, names_regions
):
    region = edit(add_region(image, label=project.labels.first()), lead, TWO_PARTS)
    content = exported(project, tmp_path, "--format=aperio")["aperio/a.xml"].decode()
    content = content if names_regions else re.sub("<Attribute .*/>", "", content)
    report = bring(content, name="a.xml")
    assert (report["added"], report["held"], areas()) == (0, [], [TWO_PARTS.area])

    moved = content.replace('X="40" Y="40"', 'X="44" Y="40"')
    assert len(bring(moved, "--accept", name="a.xml")["changes"]) == 1
    assert (Region.objects.get(), areas()) == (region, [TWO_PARTS.area + 20])


@pytest.mark.parametrize("format_name", ["qupath", "aperio", "coco"])
@pytest.mark.parametrize("options", [[], ["--images"]])
def test_an_export_returns_to_the_right_namesakes(project, bring_folder, tmp_path, format_name, options):
    names = ["a.jpg", "a.png", "a.jpg", "a (2).jpg", "x/a.jpg", "what?.jpg"]
    images = [picture(name, project, patient=f"P{n}") for n, name in enumerate(names)]
    for n, image in enumerate(images):
        add_region(image, (0, 0, n + 1, 1))
    files = exported(project, tmp_path, f"--format={format_name}", *options)
    Region.objects.all().delete()
    images.pop(0).delete()
    assert len(bring_folder(files)["skipped"]) == 1
    assert [from_geojson(image.regions.get().geometry).area for image in images] == [2, 3, 4, 5, 6]


def test_the_page_shows_each_change_and_does_only_what_was_chosen(project, image, bring, lead, as_user):
    bring(FIRST)
    edited = edit(Region.objects.last(), lead, box(20, 20, 30, 31))
    content = [MOVED[0], feature("mild", square(20, 35))]
    url, client = upload(project, lead, {"a.geojson": as_bytes(content)}), as_user(lead)
    answers = {"class-0": project.labels.get(name="mild").pk}
    review = client.post(url, answers).context["review"]
    proposed = {row.field.name: row.field.value() for row in review.rows}
    assert [*proposed.values()] == ["hold", "accept"]

    edit(edited, lead, box(20, 20, 30, 33))
    stale = client.post(url, answers | {"shown": review.shown, "all": "accept"})
    assert "changed since you looked" in stale.text
    client.post(url, answers | proposed | {"shown": stale.context["review"].shown})
    run_jobs()
    assert areas() == [120, 130]
    assert "Changed: 1. Left as they were: 1." in client.get(url).text
    last = project.audit_entries.filter(action="region.saved").latest("pk")
    assert (last.actor, Region.objects.first().revisions.latest("pk").author) == (lead, None)


def test_the_route_lists_changes_and_takes_decisions(project, image, bring, lead, as_user):
    bring(FIRST)
    upload(project, lead, {"a.geojson": as_bytes(MOVED[:1])})
    url, client = reverse("api-import-outlines", args=[project.batches.get().pk]), as_user(lead)
    moved, missing = client.get(url).json()["changes"]
    client.post(url, {"accept": True, "decisions": {missing["key"]: "hold"}}, content_type="application/json")
    run_jobs()
    report = client.get(url).json()["report"]
    assert (report["changes"], report["held"], areas()) == ([moved], [missing], [100, 120])


def test_undoing_takes_back_what_nothing_has_built_on(project, image, bring, lead):
    shapes = [*FIRST, feature("mild", square(32, 34)), feature("mild", square(40, 43))]
    first = bring(shapes)
    *_others, edited, discussed = Region.objects.all()
    edit(edited, lead, box(32, 32, 34, 35))
    Comment.objects.create(region=discussed, author=lead, by_reviewer=True, text="Too small?")
    second = bring([MOVED[0], *shapes[1:]], "--accept")

    assert undo(project, first, lead) == {"removed": 1, "restored": 0, "kept": 3}
    assert (undo(project, second, lead)["restored"], areas()) == (1, [6, 9, 100])
    assert (undo(project, first, lead)["removed"], areas()) == (1, [6, 9])
    with pytest.raises(Refusal, match="Nothing of this import is left"):
        undo(project, first, lead)
    assert bring(shapes)["added"] == 2


def test_a_copy_of_the_project_still_knows_what_each_file_brought(project, image, bring, lead, tmp_path):
    bring(FIRST)
    edit(Region.objects.first(), lead, box(40, 40, 45, 45))
    command("export", project.name, tmp_path / "all.zip", "--format=archive")
    command("import_archive", tmp_path / "all.zip", "--name=Copy", f"--lead={lead.username}")
    report = command("import_annotations", "Copy", tmp_path / "a.geojson")
    assert (report["added"], report["known"], report["held"]) == (0, 2, [])


def test_a_confined_curator_undoes_only_their_sites_imports(project, image, bring, north, as_user):
    of_project = reverse("outline-import", args=[bring(FIRST)["import_id"]])
    curator = add_member(project, "curator", Role.CURATOR, site=north)
    url, client = (
        upload(project, curator, {"c.json": as_bytes(coco({"a.png": [[40, 40, 5, 5]]}))}),
        as_user(curator),
    )
    client.post(url, {"class-0": "none"})
    run_jobs()
    assert "Regions to remove: 1." in client.get(url).text
    assert client.post(of_project).status_code == 404
    client.post(reverse("outline-import", args=[project.outline_imports.first().pk]))
    run_jobs()
    assert "Regions removed: 1." in client.get(url).text
    assert areas() == [100, 100]


def test_erasure_takes_the_patients_file_names_and_leaves_the_others(
    project, image, lead, as_user, bring_folder
):
    other = add_image(project, name="b.png", patient="P2")
    bring_folder({"a.geojson": FIRST, "b.geojson": FIRST})
    url, client = upload(project, lead, {f"{n}.geojson": as_bytes(MOVED) for n in "ab"}), as_user(lead)
    client.post(
        reverse("api-import-outlines", args=[project.batches.get().pk]), {}, content_type="application/json"
    )
    run_jobs()
    assert client.delete(f"/api/patients/{image.case.patient_id}/?pseudonym=P1").status_code == 204
    assert set(ImportedRegion.objects.values_list("file", "region__image")) == {("b.geojson", other.pk)}
    page = client.get(url).text
    assert "b.geojson" in page
    assert "a.geojson" not in page
