"""YOLO, Pascal VOC, ImageJ and NDPA files as their tools write them, and LabelMe's holes."""

import json
import math

import numpy as np
import pytest
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from annotations.formats.registry import read_outlines, recognise
from oralsite.refusal import Refusal

SQUARE = np.array([[0, 0], [10, 0], [10, 10], [0, 10]])
BOX = {"left": 10, "top": 20, "right": 50, "bottom": 40}


@pytest.fixture
def read(tmp_path):
    def written_and_read(content, class_names=None):
        (path := tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_outlines(path, class_names)

    return written_and_read


@pytest.mark.parametrize(
    "line",
    [
        "1 0.5 0.25 0.5 0.25",
        "\ufeff# boxes\r\n\r\n1.0\t0,5\t0,25\t.5\t2.5e-01 \r\n",
        "1 0.5 0.25 0.5 0.25 0.91",
        "1 0.5 0.25 0.5 0.25 0.91 7",
        "1 0.5 0.25 0.5 0.25 0.3 0.2 2 0 0 0",
        "1 0.25 0.125 0.75 0.125 0.75 0.375 0.25 0.375",
        "1 0.25 0.125 0.75 0.125 0.75 0.375 0.25 0.375 0.25 0.125 0.88",
        "mild 0.5 0.25 0.5 0.25",
        "0.25 0.125 0.75 0.125 0.75 0.375 0.25 0.375 mild 0",
    ],
)
def test_yolos_boxes_and_polygons(read, line):
    [shape] = read(line, {"0": "none", "1": "mild"}).shapes
    assert (shape.source_class, shape.outline.bounds) == ("mild", (0.25, 0.125, 0.75, 0.375))
    assert shape.outline.area == 0.125


def test_yolos_bad_lines_are_listed(read):
    lines = "7 0.5 0.5 0.2 0.2\n0 50 50 20 20\n0 0.5 0.5\n0.5 0.5 0.5 0.2 0.2\n0 0.5 0.5 0 0"
    [drawing] = read(lines, {"0": "mild"}).drawings
    assert [note.number for note in drawing.skipped] == [2, 3, 4, 5]
    assert "fractions" in drawing.skipped[0].reason
    assert (drawing.shapes[0].source_class, "no name for number 7" in drawing.repaired[0].reason) == (
        "7",
        True,
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scores.txt", "case\tA\tB\tC\tD\n1\t0.5\t0.5\t0.2\t0.2"),
        ("scores.txt", "case\t1\t2\t3\t4\n1\t0.5\t0.5\t0.2\t0.2"),
        ("scores.tsv", "1\t0.5\t0.5\t0.2\t0.2"),
        ("scores.txt", "1,0.5,0.5,0.2,0.2"),
        ("other.xml", "<annotations><thing/></annotations>"),
    ],
)
def test_a_sheet_or_an_unknown_file_is_not_taken_for_outlines(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert recognise(tmp_path / name) is None


BNDBOX = "<bndbox><ymin>20</ymin><xmin>10.0</xmin><ymax>40</ymax><xmax> 50 </xmax></bndbox>"
TURNED = "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"


@pytest.mark.parametrize(
    ("inside", "bounds"),
    [
        (f"<part><name>x</name>{BNDBOX.replace('0<', '1<')}</part>{BNDBOX}", (10, 20, 50, 40)),
        (BNDBOX + TURNED, (20, 10, 40, 50)),
        (
            f"{BNDBOX}<polygon><x1>1</x1><y1>2</y1><x2>9</x2><y2>2</y2><x3>9</x3><y3>8</y3></polygon>",
            (1, 2, 9, 8),
        ),
        (
            f"<robndbox><cx>30</cx><cy>30</cy><w>40</w><h>20</h><angle>{math.pi / 2}</angle></robndbox>",
            (20, 10, 40, 50),
        ),
    ],
)
def test_vocs_boxes_and_what_tools_add(read, inside, bounds):
    size = "<size><width>0</width><height>0</height></size>"
    found = read(
        f"<annotation><filename>a.jpg</filename>{size}<object>{inside}<name>mild</name></object></annotation>"
    )
    [shape] = found.shapes
    assert (found.format, found.drawings[0].size, shape.source_class) == ("voc", None, "mild")
    assert shape.outline.bounds == pytest.approx(bounds)


def path(*steps):
    values = np.array([value for step in steps for value in step], np.float32)
    return {"roitype": ROI_TYPE.RECT, "multi_coordinates": values, "shape_roi_size": len(values), **BOX}


def ring(points):
    return [(0, *points[0]), *((1, *point) for point in points[1:]), (4,)]


def corners(kind, **more):
    return {"roitype": kind, "integer_coordinates": SQUARE, "n_coordinates": 4, **BOX, **more}


EXACT = {"options": ROI_OPTIONS.SUB_PIXEL_RESOLUTION}


@pytest.mark.parametrize(
    ("roi", "area"),
    [
        ({"roitype": ROI_TYPE.RECT, **BOX}, 800),
        ({"roitype": ROI_TYPE.RECT, "rounded_rect_arc_size": 10, **BOX}, 700 + 25 * math.pi),
        ({"roitype": ROI_TYPE.RECT, "xd": 10, "yd": 20, "widthd": 39.5, "heightd": 20, **BOX, **EXACT}, 790),
        ({"roitype": ROI_TYPE.OVAL, **BOX}, 200 * math.pi),
        (corners(ROI_TYPE.POLYGON), 100),
        (corners(ROI_TYPE.TRACED), 100),
        (corners(ROI_TYPE.POLYGON, options=ROI_OPTIONS.SPLINE_FIT), 136),
        (
            corners(
                ROI_TYPE.FREEHAND, subtype=ROI_SUBTYPE.ROTATED_RECT, subpixel_coordinates=SQUARE / 2, **EXACT
            ),
            25,
        ),
        (path(*ring(SQUARE * 3), *ring(SQUARE + 5), *ring(SQUARE / 2 + 7), *ring(SQUARE + 40)), 925),
        (path((0, 0, 0), (2, 15, 30, 30, 0), (4,)), 300),
        (path((0, 0, 0), (3, 0, 10, 10, 10, 10, 0), (4,)), 60),
    ],
)
def test_each_of_imagejs_areas(read, roi, area):
    [shape] = read(ImagejRoi(name="Lesão", **roi).tobytes()).shapes
    assert (shape.source_class, shape.outline.area) == ("Lesão", pytest.approx(area, rel=0.002))


@pytest.mark.parametrize(
    "roi",
    [
        corners(ROI_TYPE.POLYLINE),
        corners(ROI_TYPE.POINT),
        {"roitype": ROI_TYPE.LINE},
        {"roitype": ROI_TYPE.RECT, "subtype": ROI_SUBTYPE.TEXT, "text": "Look", **BOX},
    ],
)
def test_imagejs_lines_and_captions_are_skipped(read, roi):
    [drawing] = read(ImagejRoi(**roi).tobytes()).drawings
    assert (drawing.shapes, "has no area" in drawing.skipped[0].reason) == ([], True)


def test_a_roi_that_is_cut_short_is_refused(read):
    with pytest.raises(Refusal, match="cut short"):
        read(ImagejRoi(**corners(ROI_TYPE.POLYGON)).tobytes()[:70])


def test_ndpas_areas_are_read_in_microns_and_its_other_marks_listed(read):
    points = "".join(f"<point><x>{x}000</x><y>-{y}000</y></point>" for x, y in SQUARE)
    marks = [
        ("mild", "freehand", f"<closed>1</closed><pointlist>{points}</pointlist>"),
        ("2", "circle", "<x>-5</x><y>5</y><radius>10000</radius>"),
        ("", "freehand", f"<closed>0</closed><pointlist>{points}</pointlist>"),
        ("", "pin", "<x>1</x><y>1</y>"),
        ("", "linearmeasure", "<x1>1</x1><y1>1</y1><x2>9</x2><y2>9</y2>"),
    ]
    states = "".join(
        f'<ndpviewstate><title>{title}</title><x>7</x><annotation type="{kind}" color="#00ff00">{inside}'
        "</annotation></ndpviewstate>"
        for title, kind, inside in marks
    )
    [drawing] = read(f"<annotations>{states}</annotations>").drawings
    assert [(one.source_class, round(one.outline.area)) for one in drawing.shapes] == [
        ("mild", 100),
        ("#00FF00", 314),
    ]
    assert [note.number for note in drawing.skipped] == [3, 4, 5]


def test_labelmes_background_cuts_the_shapes_before_it(read):
    shapes = [
        ("_background_", SQUARE * 9),
        ("mild", SQUARE * 4),
        ("severe", SQUARE + 15),
        ("_background_", SQUARE * 2 + 10),
        ("island", SQUARE + 15),
    ]
    content = {"shapes": [{"label": label, "points": points.tolist()} for label, points in shapes]}
    [drawing] = read(json.dumps(content)).drawings
    assert [(one.source_class, one.outline.area) for one in drawing.shapes] == [
        ("mild", 1200),
        ("island", 100),
    ]
    assert [note.number for note in drawing.skipped] == [1, 3]
