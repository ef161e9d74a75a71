"""What the real samples lack: turned shapes, masks, other layouts, and bad input."""

import gzip
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from shapely import box, union_all

from annotations.formats import documents, outlines
from annotations.formats.registry import read_outlines, recognise
from annotations.geometry.masks import outline_of_mask
from oralsite.refusal import Refusal

SQUARE = [[0, 0], [10, 0], [10, 10], [0, 10]]


@pytest.fixture
def read(tmp_path):
    def written_and_read(content, encoding="utf-8"):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return read_outlines(tmp_path / "file")

    return written_and_read


def cvat(shapes):
    return f'<annotations><image name="a.png" width="200" height="100">{shapes}</image></annotations>'


def minimal(**value):
    size = {"original_width": 200, "original_height": 100}
    return [{"image": "/data/upload/3/0a1b2c3d-my%20a.png", "label": [size | value]}]


def via(**shape):
    return {"a": {"filename": "a.png", "regions": [{"shape_attributes": shape}]}}


def coco(**annotation):
    return {"images": [{"id": 0, "file_name": "a.png"}], "annotations": [{"image_id": "0", **annotation}]}


def aperio(*squares):
    regions = "".join(
        f'<Region Type="1" NegativeROA="{negative}"><Vertex X="{a}" Y="{a}"/>'
        f'<Vertex X="{b}" Y="{b}"/></Region>'
        for a, b, negative in squares
    )
    return f'<Annotations xmlns="urn:x"><Annotation Name="Lesão">{regions}</Annotation></Annotations>'


@pytest.mark.parametrize(
    ("content", "bounds"),
    [
        (cvat('<box xtl="10" ytl="20" xbr="50" ybr="30" rotation="90"/>'), (25, 5, 35, 45)),
        (cvat('<ellipse cx="50" cy="50" rx="20" ry="10" rotation="90"/>'), (40, 30, 60, 70)),
        (cvat('<mask rle="1, 2, 3" left="10" top="20" width="3" height="2"/>'), (11, 20, 13, 21)),
        (minimal(x=25, y=10, width=20, height=10, rotation=90), (40, 10, 50, 50)),
        (minimal(x=25, y=50, radiusX=10, radiusY=10, rotation=0), (30, 40, 70, 60)),
        (via(name="ellipse", cx=50, cy=50, rx=20, ry=10, theta=math.pi / 2), (40, 30, 60, 70)),
        (coco(segmentation={"size": [2, 3], "counts": [4, 2]}), (2, 0, 3, 2)),
        (coco(bbox=[10, 20, 40, 10], attributes={"rotation": 90}), (25, 5, 35, 45)),
        ({"type": "Polygon", "coordinates": [SQUARE]}, (0, 0, 10, 10)),
    ],
)
def test_shapes_land_where_their_tool_shows_them(read, content, bounds):
    [shape] = read(content).shapes
    assert shape.outline.bounds == pytest.approx(bounds, abs=1e-6)


def test_a_brush_stroke_is_outlined_from_its_alpha(read):
    def run(length, value):
        return f"111{length - 1:016b}{value:08b}"

    bits = f"{80_000:032b}{7:05b}0010001101111111" + run(4 * 410, 0) + run(4 * 5, 255) + run(40_000, 0)
    bits += run(80_000 - 41_660, 0)
    rle = [int(bits[i : i + 8].ljust(8, "0"), 2) for i in range(0, len(bits), 8)]
    [drawing] = read(minimal(format="rle", rle=rle, brushlabels=["ulcer"])).drawings
    [shape] = drawing.shapes
    assert (drawing.image_name, shape.source_class) == ("my a.png", "ulcer")
    assert shape.outline.equals(box(10, 2, 15, 3))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=7)).filter(lambda mask: mask.any()))
def test_a_masks_outline_is_exactly_its_pixels(mask):
    pixels = union_all([box(x, y, x + 1, y + 1) for y, x in zip(*mask.nonzero(), strict=True)])
    assert outline_of_mask(mask).equals(pixels)


def test_an_island_inside_a_negative_region_stays(read):
    found = read(aperio((0, 100, 0), (20, 80, 1), (40, 50, 0), (200, 210, 1)), "cp1252")
    assert [(s.source_class, s.outline.area) for s in found.shapes] == [("Lesão", 6400), ("Lesão", 100)]
    assert [note.number for note in found.drawings[0].skipped] == [4]


def test_bad_shapes_are_listed_and_the_others_kept(read):
    bad = [None, {}, {"points": SQUARE[:2]}, {"points": [[0, "x"]] * 3}, {"points": [*SQUARE, [math.nan, 1]]}]
    bad.append({"shape_type": "mask", "points": SQUARE[:2], "mask": "AAAA"})
    [drawing] = read({"shapes": [*bad, {"points": SQUARE}]}).drawings
    assert [note.number for note in drawing.skipped] == [1, 2, 3, 4, 5, 6]
    assert [shape.outline.area for shape in drawing.shapes] == [100]


def test_an_oversized_mask_is_skipped_unread(read):
    [drawing] = read(minimal(rle=[0], original_width=10**5, original_height=10**5)).drawings
    assert "the limit is" in drawing.skipped[0].reason


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('<!DOCTYPE a [<!ENTITY name "text">]><Annotations>&name;</Annotations>', "entities"),
        ("<Annotations>" + "<a>" * 100, "nested"),
        ('{"a":' * 100_000, "nested"),
        ('{"images": 3, "annotations": []}', "not laid out as COCO"),
        ('{"project": {}, "file": {}, "view": {}, "metadata": {}}', "VIA 3"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused_with_its_reason(read, tmp_path, content, reason):
    with pytest.raises(Refusal, match=reason):
        read(content)
    assert recognise(tmp_path / "file")


@pytest.mark.parametrize(
    ("module", "limit"), [(documents, "MAX_BYTES"), (outlines, "MAX_SHAPES"), (outlines, "MAX_FILE_VERTICES")]
)
def test_a_file_past_a_limit_is_refused_whole(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 9)
    with pytest.raises(Refusal, match="in parts"):
        read({"shapes": [{"points": SQUARE}] * 10})


def test_an_unnamed_aperio_layer_takes_each_regions_text_as_its_class(read):
    corners = "".join(f'<Vertex X="{x}" Y="{y}"/>' for x, y in SQUARE)
    regions = [
        '<Region Text="Severe">',
        '<Region Text=""><Attributes><Attribute Name="1" Value="Mild"/></Attributes>',
        '<Region Text="12">',
        '<Region Text="null" Type="2" GeoShape="Rectangle">',
        '<Region Text="Mitoses" Type="0" GeoShape="Points">',
    ]
    layer = "".join(f"{region}{corners}</Region>" for region in regions)
    found = read(f'<Annotations><Annotation Name="" LineColor="255">{layer}</Annotation></Annotations>')
    assert [shape.source_class for shape in found.shapes] == ["Severe", "Mild", "#FF0000", "#FF0000"]
    assert found.area == 400


def test_an_ungrouped_asap_outline_takes_a_typed_name_as_its_class(read):
    corners = "".join(f'<Coordinate Order="{i}" X="{x}" Y="{y}"/>' for i, (x, y) in enumerate(SQUARE))
    shapes = "".join(
        f'<Annotation Name="{name}" PartOfGroup="{group}">{corners}</Annotation>'
        for name, group in [("Ulcer", "None"), ("Annotation 7", "None"), ("_1", "None"), ("Ulcer", "Tumor")]
    )
    found = read(f"<ASAP_Annotations>{shapes}</ASAP_Annotations>")
    assert [shape.source_class for shape in found.shapes] == ["Ulcer", "", "", "Tumor"]


def test_labelmes_xml_is_read_without_its_deleted_shapes(read):
    corners = "".join(f"<pt><x>{x}</x><y>\n{y}\n</y></pt>" for x, y in SQUARE)
    shapes = "".join(
        f"<object><name>\nulcer\n</name><deleted>{deleted}</deleted><polygon>{corners}</polygon></object>"
        for deleted in (0, 1)
    )
    size = "<imagesize><nrows>100</nrows><ncols>200</ncols></imagesize>"
    [drawing] = read(f"<annotation><filename>a.png</filename>{size}{shapes}</annotation>").drawings
    assert (drawing.image_name, drawing.size, len(drawing.skipped)) == ("a.png", (200, 100), 1)
    assert [(shape.source_class, shape.outline.area) for shape in drawing.shapes] == [("ulcer", 100)]


@pytest.mark.parametrize(
    ("data", "places", "names"),
    [
        (
            {"before": "a.png", "after": "b.png"},
            [{"to_name": "after"}, {"to_name": "before"}],
            ["b.png", "a.png"],
        ),
        ({"images": ["a.png", "b.png"]}, [{"item_index": 1}, {"item_index": 0}], ["b.png", "a.png"]),
        ({"one": "a.png", "two": "b.png"}, [{"to_name": "left"}, {"to_name": "right"}], ["task 7"] * 2),
    ],
)
def test_a_label_studio_task_of_two_pictures_keeps_their_shapes_apart(read, data, places, names):
    results = [
        {"original_width": width, "original_height": 100, "value": {"points": SQUARE}, **place}
        for width, place in zip((100, 200), places, strict=True)
    ]
    found = read([{"id": 7, "data": data, "annotations": [{"result": results}]}])
    assert [drawing.image_name for drawing in found.drawings] == names
    assert [drawing.shapes[0].outline.area for drawing in found.drawings] == [100, 200]


def test_a_gzipped_file_is_read_within_the_same_limit(tmp_path, monkeypatch):
    path = tmp_path / "a.geojson.gz"
    packed = gzip.compress(json.dumps({"type": "Polygon", "coordinates": [SQUARE]}).encode() + b" " * 50_000)
    path.write_bytes(packed[:-6])
    with pytest.raises(Refusal, match="cut short"):
        read_outlines(path)
    path.write_bytes(packed)
    assert read_outlines(path).area == 100
    monkeypatch.setattr(documents, "MAX_BYTES", 10_000)
    with pytest.raises(Refusal, match="in parts"):
        read_outlines(path)
