"""Reading a sheet of predictions, without a database."""

from uuid import UUID

import pytest
from openpyxl import Workbook

from annotations.sheets.questions import OpenQuestion
from classifier.sheets.grade_names import GradeNames
from classifier.sheets.layout import MOST_ROWS, Layout, open_sheet
from classifier.sheets.predictions import UnknownWords
from classifier.sheets.reading import Choices, read
from classifier.sheets.records import Record, Records
from classifier.sheets.thresholds import NeedsThreshold
from oralsite.refusal import Refusal

THREE = GradeNames(("none", "mild", "severe"), ("mild", "severe"))
A, B = Record(1, "A", "P1", "North"), Record(2, "B", "P2", "North")
CASES = [A, B, Record(3, "007", "P3", "North"), Record(4, "X", "P4", "North"), Record(5, "X", "P5", "South")]
IMAGES = [A._replace(image=11, file="a1.png"), A._replace(image=12, file="a2.png")]
REGION = IMAGES[0]._replace(region=UUID(int=7))


@pytest.fixture
def reading(tmp_path):
    def of(content, **choices):
        path = tmp_path / ("sheet.xlsx" if isinstance(content, Workbook) else "sheet.csv")
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        records = Records(CASES, IMAGES, [REGION], {"North": "North", "South": "South", "Old": "South"})
        return read(Layout(open_sheet(path), THREE), records, Choices(**choices))

    return of


def scores(found):
    return {line.record.key: line.predicted.score for line in found.lines}


@pytest.mark.parametrize(
    "content",
    [
        "case,score\nA,0.25\nB,0.8",
        "Caso;Probabilidade\nA;0,25\nB;0,8",
        'case,score\nA,"0,25"\nB,8e-1',
        "case,score\nA,25%\nB,80 %",
        "case,Score (%)\nA,25\nB,80",
        "case,probability\nA,25\nB,80",
        "Results of our model\n\nslide_id,y_prob,label\na,.25,0\nb,.8,1",
        ",case,prediction\n0,A,0.25\n1,B,0.8",
        "case,p_0,p_1\nA,0.75,0.25\nB,0.2,0.8",
        "case,P(none)\nA,0.75\nB,0.2",
        "case,score,prediction\nA,0.25,negative\nB,0.8,positive",
        "patient,score\nP1,0.25\nP2,0.8",
        "caso;pontuação\nA;0,25\nB;0,8".encode("cp1252"),
        "case\tscore\nA\t0.25\nB\t0.8".encode("utf-16"),
    ],
)
def test_the_same_probabilities_as_people_write_them(reading, content):
    found = reading(content)
    assert (scores(found), found.predictions.output) == ({1: 0.25, 2: 0.8}, "probability")
    assert found.threshold == (0.5, "default")


def test_a_workbook_gives_the_stored_number_and_not_the_rounded_one(reading):
    book = Workbook()
    for row in (("case", "score"), ("A", 0.4996), (7, 0.8)):
        book.active.append(row)
    book.active["B2"].number_format, book.active["B3"].number_format = "0.00", "0%"
    assert scores(reading(book)) == {1: 0.4996, 3: 0.8}


def test_rows_name_images_or_regions(reading):
    assert scores(reading("case,file,score\nA,a1.png,0.1\nA,slides/a2.png,0.9")) == {11: 0.1, 12: 0.9}
    assert scores(reading(f"region,score\n{REGION.region},0.3")) == {REGION.region: 0.3}


def test_every_row_is_accounted_for(reading):
    found = reading("case,score\nA,0.1\nB,NA\nZ,0.5\n,0.5\nA,0.10\nX,0.7\nA,0.2")
    assert scores(found) == {1: 0.1}
    assert found.left_out == {
        "blank": [(3, "B")],
        "unknown": [(4, "Z")],
        "unnamed": [(5, "")],
        "repeated": [(6, "A")],
    }
    assert [one[:12] for one in found.doubts] == ["Row 7: “X” i", "Rows 2 and 8"]


def test_a_site_tells_namesakes_apart(reading):
    assert scores(reading("case,score\nX,0.7", site="south")) == {5: 0.7}
    assert scores(reading("case,site,score\nX,North,0.2\nX,Old,0.7")) == {4: 0.2, 5: 0.7}
    assert reading("case,site,score\nA,Nroth,0.2\nX,Old,0.7").left_out == {"mismatch": [(2, "A · Nroth")]}
    with pytest.raises(Refusal, match="Choose from: North, South"):
        reading("case,score\nX,0.7", site="West")


def test_probabilities_of_grades_give_the_score_of_the_positive_ones(reading):
    found = reading("case,p_severe,p_none,p_mild\nA,10,70,20\nB,50,0,50")
    assert found.predictions.grades == ["none", "mild", "severe"]
    assert found.lines[0].predicted.score == 0.3
    assert found.lines[0].predicted.probabilities == pytest.approx((0.7, 0.2, 0.1))


def test_a_grade_is_a_call_and_numbered_classes_are_asked_about(reading):
    found = reading("case,predicted grade\nA,None\nB,Severe dysplasia")
    assert [line.predicted for line in found.lines] == [(0, (1, 0, 0)), (1, (0, 0, 1))]
    assert (found.predictions.output, found.threshold.source) == ("call", "none")
    with pytest.raises(UnknownWords) as asked:
        reading("case,prediction\nA,1\nB,2")
    assert asked.value.words == ["1", "2"]
    assert scores(reading("case,prediction\nA,1\nB,2", meanings={"1": "none", "2": "mild"})) == {1: 0, 2: 1}


def test_scores_on_a_scale_of_their_own_need_a_threshold(reading):
    with pytest.raises(NeedsThreshold, match=r"from -1\.5 \(row 2\) to 2"):
        reading("case,score\nA,-1.5\nB,2")
    found = reading("case,score\nA,-1.5\nB,2", threshold=0)
    assert (found.predictions.output, found.threshold) == ("score", (0, "given"))
    assert reading("case,score,cutoff\nA,0.1,0.3\nB,0.4,0.3").threshold == (0.3, "sheet")


def test_a_column_is_used_as_the_lead_says(reading):
    content = "case,ours,theirs\nA,0.1,0.9\nB,0.2,0.8"
    with pytest.raises(OpenQuestion) as asked:
        reading(content)
    assert ("score", "theirs") in asked.value.question.answers
    assert scores(reading(content, columns=[("score", "theirs")])) == {1: 0.9, 2: 0.8}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("case,score\nA,0,25\nB,0,8", "more cells than the header"),
        ("case,score\nA,0.2\nB,high", "Row 3: “high”"),
        ("case,score\nA,0.2\nB,inf", "Row 3: “inf”"),
        ("case,score\nA,20%\nB,80", "is “80” in “score” a percentage"),
        ("case,score\nA,\nB,NA", "holds a prediction"),
        ("case,score\nY,0.2\nZ,0.8", "No column names a case"),
        ("case,score\n,0.2\n,0.8", "“case” is empty"),
        ("case,p_none,p_mild\nA,0.2,0.3", "add up to 0.5"),
        ("case,p_mild\nA,0.2", "the probability of one grade"),
        ("case,score,prediction\nA,0.9,none\nB,0.8,mild", "confidence in its call"),
        ("case,score,prediction\nA,0.6,none\nB,0.8,mild", "between 0.6 and 0.8"),
        pytest.param("case,score\n" + "A,0.1\n" * (MOST_ROWS + 1), "more than 20,000 rows", id="too long"),
    ],
)
def test_what_could_be_misread_is_refused(reading, content, message):
    with pytest.raises(Refusal, match=message):
        reading(content)
