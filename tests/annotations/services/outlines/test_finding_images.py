"""Renamed and resized pictures, and namesakes."""

import io

import numpy as np
import pytest
import tifffile
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image as Pillow
from roifile import ImagejRoi

from annotations.models import Image
from oralsite.refusal import Refusal
from tests.annotations.services.outlines.outline_files import (
    as_bytes,
    coco,
    command,
    feature,
    picture,
    placed,
    square,
    upload,
    zipped,
)
from tests.factories import add_image, run_jobs

HASH = "5c1e" * 8
BOX = [8, 6, 16, 12]
LINE = "0 0.25 0.25 0.25 0.25"
BOUNDS = (8, 6, 24, 18)


def task(path):
    value = {"x": 12.5, "y": 12.5, "width": 25, "height": 25}
    result = {"original_width": 64, "original_height": 48, "value": value}
    return {"data": {"image": path}, "annotations": [{"result": [result]}]}


def voc(name, boxes=1):
    corners = "<bndbox><xmin>8</xmin><ymin>6</ymin><xmax>24</xmax><ymax>18</ymax></bndbox>"
    return f"<annotation><filename>{name}</filename>{f'<object>{corners}</object>' * boxes}</annotation>"


def roi(name, low=4):
    shape = ImagejRoi.frompoints(np.array(square(low, 20), float) + 0.5)
    shape.name = name
    return shape.tobytes()


def readme(*steps, augmented=()):
    listed, added = ("".join(f"* {step}\n" for step in part) for part in (steps, augmented))
    text = f"* annotate, and crop\n\nThe following pre-processing was applied to each image:\n{listed}\n"
    return text + f"The following augmentation was applied to create 3 versions of each image:\n{added}"


@pytest.mark.parametrize(
    ("stored", "content"),
    [
        ("Case 12 (1).jpg", [task("/data/upload/3/0a1b2c3d-Case_12_1.jpg")]),
        ("x/Lesão [2], língua.JPG", [task("/data/upload/3/0a1b2c3d-Les%C3%A3o_2_l%C3%ADngua.JPG")]),
        ("Case 12.jpg", [task("/data/upload/Case_12_Xy7Ab3c.jpg")]),
        ("0a1b2c3d-a.jpg", [task("/data/upload/3/0a1b2c3d-a.jpg")]),
        ("Case 12(1).jpg", coco({"images/0a1b2c3d-Case_121.jpg": [BOX]})),
        ("Case 12 (1).jpg", coco({f"Case-12-1-_jpg.rf.{HASH}.jpg": [BOX]})),
        ("x/lesão 1.2.png", coco({f"les-o-1-2_png.rf.{HASH}.jpg": [BOX]})),
        ("lesão 1.JPG", coco({f"lesao-1_JPG_jpg.rf.{HASH}.jpg": [BOX]})),
        ("a b.jpg", voc(f"a-b_jpg.rf.{HASH}_jpg.rf.{HASH}.jpg")),
    ],
)
def test_a_renamed_upload_finds_its_image(project, bring, stored, content):
    picture(stored, project)
    picture("Case 1 (21).jpg", project)
    bring(content, name="export.json")
    assert placed() == [(stored, "", *BOUNDS)]


def test_two_images_that_a_tool_renames_alike_get_nothing(project, bring):
    picture("Case 1.jpg", project)
    picture("Case_1.jpg", project)
    for content in ([task("/data/upload/3/0a1b2c3d-Case_1.jpg")], voc(f"Case-1_jpg.rf.{HASH}.jpg")):
        with pytest.raises(Refusal, match="2 images could be"):
            bring(content)


@pytest.mark.parametrize(
    "files",
    [
        {"c.json": coco({"malignant/1.jpg": [], "benign/1.jpg": [BOX]})},
        {"malignant/c.json": coco({"1.jpg": []}), "benign/c.json": coco({"1.jpg": [BOX]})},
        {"malignant/1.xml": voc("1.jpg", 0), "benign/1.xml": voc("1.jpg")},
        {"labels/malignant/1.txt": "", "labels/benign/1.txt": LINE},
        {"malignant/1.geojson": [], "benign/1.geojson": [feature("", square(1, 9))]},
        {
            "t.json": [
                task("/data/upload/1/0a1b2c3d-1.jpg"),
                task("/data/upload/1/ffffffff-1.jpg") | {"annotations": []},
            ]
        },
        {"c.json": coco({f"1_jpg.rf.{HASH}.jpg": [BOX], f"1_jpg.rf.{HASH[::-1]}.jpg": [[1, 1, 5, 5]]})},
        {
            "v.csv": "filename,region_shape_attributes\nmalignant/1.jpg,{}\n"
            'benign/1.jpg,"{""name"":""rect"",""x"":0,""y"":0,""width"":9,""height"":9}"'
        },
    ],
)
def test_namesakes_never_land_on_the_one_image_of_their_name(project, bring_folder, files):
    picture("1.jpg", project)
    with pytest.raises(Refusal, match=r"(could be|copies of) 1\.jpg"):
        bring_folder(files, "--accept")
    assert placed() == []


def test_two_files_in_one_folder_may_draw_on_the_same_images(project, image, bring_folder):
    files = {f"{n}.json": coco({"a.png": [[n, n, 9, 9]], "b.png": []}) for n in (1, 2)}
    assert bring_folder(files)["added"] == 2


def test_the_user_can_say_which_namesake_it_is(project, bring):
    picture("1.jpg", project)
    content = coco({"malignant/1.jpg": [BOX], "benign/1.jpg": [[1, 1, 5, 5]]})
    assert len(bring(content, "--image=malignant/1.jpg=1.jpg")["skipped"]) == 1
    assert placed() == [("1.jpg", "", *BOUNDS)]


def test_the_page_asks_which_namesake_it_is(project, lead, as_user):
    picture("1.jpg", project)
    content = coco({"malignant/1.jpg": [BOX], "benign/1.jpg": [[1, 1, 5, 5]]})
    url, client = upload(project, lead, {"c.json": as_bytes(content)}), as_user(lead)
    assert "If it is the first, name its image" in client.get(url).text
    client.post(url, {"class-0": "none", f"image-{b'c.json/malignant/1.jpg'.hex()}": "1.jpg"})
    run_jobs()
    assert placed() == [("1.jpg", "", *BOUNDS)]


def test_a_file_in_another_known_folder_is_not_taken_for_its_namesake(project, bring_folder):
    picture("malignant/1.jpg", project)
    picture("benign/2.jpg", project)
    report = bring_folder({"benign/1.xml": voc("1.jpg"), "benign/2.xml": voc("2.jpg")})
    assert "may be another picture" in report["skipped"][0]["reason"]
    assert placed() == [("benign/2.jpg", "", *BOUNDS)]


def test_a_picture_that_came_without_outlines_counts_as_a_namesake(project, bring_folder):
    with default_storage.open(picture("1.png", project).files.get().stored_as) as file:
        pictures = {"malignant/1.png": file.read(), "benign/1.png": b"another picture"}
    with pytest.raises(Refusal, match="may be another picture"):
        bring_folder(pictures | {"benign/1.xml": voc("1.png")})
    assert bring_folder(pictures | {"malignant/1.xml": voc("1.png")})["added"] == 1


def test_a_file_that_is_named_after_one_image_and_names_another_gets_neither(project, bring):
    picture("1.jpg", project)
    picture("2.jpg", project)
    with pytest.raises(Refusal, match="2 images could be"):
        bring(voc("1.jpg"), name="2.xml")


@pytest.mark.parametrize("file", ["P2/a.txt", "south/a.txt", "20240115-a.txt"])
def test_a_file_of_another_patient_site_or_day_does_not_take_the_image_of_its_name(
    project, image, bring_folder, file
):
    add_image(project, name="b.png", patient="P2", site="South")
    with pytest.raises(Refusal, match="Nothing was imported"):
        bring_folder({file: LINE})


def test_a_patients_folder_chooses_among_images_of_one_name(project, bring_folder):
    second = [add_image(project, name="a.png", patient=name) for name in ("P1", "P2")][1]
    bring_folder({"P2/a.txt": LINE})
    assert second.regions.count() == len(placed()) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"labels/train/a.txt": LINE, "data.yaml": "names:\n  0: no\n  1: mild", "train.txt": "a.png"},
        {"train/labels/a.txt": LINE, "data.yaml": "nc: 2\nnames: ['no', 'mild']", "train/labels/b.txt": ""},
        {"a.txt": LINE, "classes.txt": "\ufeffno\r\nmild\r\n\r\n"},
        {"obj_train_data/a.txt": LINE, "obj.names": "no\nmild", "obj.data": "classes = 2"},
        {"labels/0a1b2c3d-a.txt": LINE, "notes.json": {"categories": [{"id": 0, "name": "no"}]}},
    ],
)
def test_yolo_takes_its_class_names_from_beside_it(project, image, bring_folder, files):
    report = bring_folder({"set.zip": zipped(files)}, inside="set.zip")
    assert (report["skipped"], placed()) == ([], [("a.png", "no", *BOUNDS)])
    assert bring_folder(files)["known"] == 1


def test_a_single_yolo_file_finds_the_names_in_a_folder_above(image, bring_folder):
    bring_folder({"labels/val/a.txt": LINE, "data.yaml": "names: [severe]"}, inside="labels/val/a.txt")
    assert placed() == [("a.png", "severe", *BOUNDS)]


@pytest.mark.parametrize("shape", ["[2, 2]  # points, numbers", "\n- 2\n- 2"])
def test_key_points_that_the_dataset_describes_are_not_corners(image, bring_folder, shape):
    pose = f"{LINE.strip()} 0.3 0.3 0.6 0.9"
    bring_folder({"labels/a.txt": pose, "data.yaml": f"names: [severe]\nkpt_shape: {shape}"})
    assert placed() == [("a.png", "severe", *BOUNDS)]


def test_lists_of_classes_that_disagree_are_named(image, bring_folder):
    with pytest.raises(Refusal, match=r"classes\.txt and data\.yaml give class 0 different names"):
        bring_folder({"a.txt": LINE, "classes.txt": "mild", "data.yaml": "names: [severe]"})


# The box of BOUNDS on a picture of 64 × 48 px, once that is brought to 128 × 128.
RESIZED = {
    "Stretch": ("stretch", [16, 16, 32, 32]),
    "Fit (black edges)": ("fit", [16, 28, 32, 24]),
    "Fill (with center crop)": ("fill", [0, 16, 128 / 3, 32]),
}


@pytest.mark.parametrize("way", RESIZED)
@pytest.mark.parametrize("format_name", ["coco", "yolo"])
@pytest.mark.parametrize("by_readme", [True, False])
def test_roboflows_resizing_is_undone(image, bring_folder, way, format_name, by_readme):
    word, (x, y, width, height) = RESIZED[way]
    name, fractions = f"a_png.rf.{HASH}", np.array([x + width / 2, y + height / 2, width, height]) / 128
    files = {
        "coco": {"train/_annotations.coco.json": coco({f"{name}.jpg": [[x, y, width, height]]}, (128, 128))},
        "yolo": {f"train/labels/{name}.txt": " ".join(map(str, [0, *fractions]))},
    }[format_name]
    if by_readme:
        files["README.roboflow.txt"] = readme(f"Resize to 128x128 ({way})", augmented=["Random blur"])
    report = bring_folder(files, *[f"--resized={word}"][by_readme:])
    assert (report["to_check"], placed()[0][2:]) == ([], BOUNDS)


def test_a_stretch_that_is_only_assumed_is_listed_to_check(image, bring):
    report = bring(coco({f"a_png.rf.{HASH}.jpg": [RESIZED["Stretch"][1]]}, (128, 128)))
    assert "as if Roboflow only stretched" in report["to_check"][0]["reason"]
    assert placed() == [("a.png", "", *BOUNDS)]


def test_augmented_copies_fit_only_themselves(project, image, bring_folder):
    picture("b.png", project)
    copy = picture(f"train/images/c_png.rf.{HASH}.jpg", project)
    files = {
        f"{split}/labels/{one}_png.rf.{HASH}.txt": LINE
        for split, one in zip(("train", "valid", "train"), "abc", strict=True)
    }
    report = bring_folder(
        files | {"README.roboflow.txt": readme(augmented=["50% probability of horizontal flip"])}
    )
    assert "horizontal flip" in report["skipped"][0]["reason"]
    assert placed() == [("b.png", "0", *BOUNDS), (copy.name, "0", *BOUNDS)]


def test_copies_that_differ_only_in_colour_give_one_region(image, bring):
    bring(coco({f"a_png.rf.{HASH}.jpg": [BOX], f"a_png.rf.{HASH[::-1]}.jpg": [BOX]}))
    assert placed() == [("a.png", "", *BOUNDS)]


def test_a_roi_set_is_one_images_and_loose_rois_are_each_their_own(project, image, bring_folder):
    picture("1.png", project)
    members = {"1.roi": roi("1"), "ulcer.roi": roi("ulcer", 5), "ulcer-1.roi": roi("ulcer-1", 6)}
    bring_folder({"a_RoiSet.zip": zipped(members), "rois/1.roi": roi("1.png")})
    assert [one[:2] for one in placed()] == [("1.png", ""), ("a.png", ""), *[("a.png", "ulcer")] * 2]
    assert bring_folder({"RoiSet.zip": zipped(members)}, "--image=a.png", inside="RoiSet.zip")["known"] == 3


def test_inspect_reads_a_roi_set(tmp_path):
    (tmp_path / "RoiSet.zip").write_bytes(zipped({"a.roi": roi("0010-0010"), "b.roi": roi("mild")}))
    found = command("inspect", tmp_path / "RoiSet.zip")
    assert (found["classes"], found["area_px"]) == ({"(none)": 1, "mild": 1}, 512)


def test_ndpa_lands_by_the_slides_offset_and_scale(image, bring):
    points = "".join(
        f"<point><x>{3_000_000 + x}</x><y>{y - 2_000_000}</y></point>" for x, y in square(0, 5000)
    )
    state = f'<title>mild</title><annotation type="freehand"><pointlist>{points}</pointlist></annotation>'
    content = f"<annotations><ndpviewstate>{state}</ndpviewstate></annotations>"
    assert "original NDPI" in bring(content, name="a.ndpi.ndpa")["skipped"][0]["reason"]

    offsets = [(65422, "i", 1, 3_000_000, False), (65423, "i", 1, -2_000_000, False)]
    scale = {"resolution": (20_000, 40_000), "resolutionunit": "CENTIMETER"}
    tifffile.imwrite(slide := io.BytesIO(), np.zeros((48, 64), np.uint8), extratags=offsets, **scale)
    image.files.update(stored_as=default_storage.save("slide", ContentFile(slide.getvalue())))
    Image.objects.update(name="a.ndpi")
    bring(content, name="a.ndpi.ndpa")
    assert placed() == [("a.ndpi", "mild", 32, 24, 42, 44)]


def test_an_uploaded_yolo_dataset_keeps_its_names_past_the_import_of_its_pictures(project, lead, as_user):
    Pillow.new("RGB", (64, 48), "red").save(png := io.BytesIO(), "png")
    files = {"images/a.png": png.getvalue(), "labels/a.txt": LINE.encode(), "classes.txt": b"severe\n"}
    url, client = upload(project, lead, files), as_user(lead)
    batch = project.batches.get()
    assert (batch.contents["sheets"], [*batch.contents["images"]]) == ([], ["images/a.png"])
    assert client.post(f"/api/batches/{batch.pk}/", {}, content_type="application/json").status_code < 300
    run_jobs()
    assert [row.name for row in client.get(url).context["form"].classes] == ["severe"]
