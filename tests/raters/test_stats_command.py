import json
from io import StringIO

import pytest
from django.core.management import call_command

from oralsite.refusal import Refusal
from tests.shared_data import shared

LONG = """case,rater,rating,truth
1,Ana,none,none
1,Ben,mild,none
2,Ana,severe,severe
2,Ben,severe,severe
3,Ana,mild,mild
3,Ben,,mild
4,Ana,none,none
4,Ben,none,none
"""
WIDE = """Case ID;Reference;Ana;Ben;Age
1;None;none;MILD ;50
2;severe;severe;severe;61
3;mild;mild;NA;44
4;none;none;none;70
"""
SCALE = ("--scale", "none,mild,severe", "--positive", "mild,severe")


@pytest.fixture
def stats(tmp_path):
    def run(text, *options):
        path, out = tmp_path / "ratings.csv", StringIO()
        path.write_text(text)
        call_command("stats", path, "--json", *options, stdout=out)
        return json.loads(out.getvalue())

    return run


def test_long_and_wide_give_the_same(stats):
    long, wide = stats(LONG, *SCALE), stats(WIDE, *SCALE)
    assert wide["notes"] == ["Columns not used: Age."]
    assert long | {"notes": 0} == wide | {"notes": 0}
    assert long["raters"]["Ben"]["specificity"]["value"] == 0.5
    assert long["raters"]["Ben"]["left_out"]["not_read"] == 1
    assert long["agreement"]["fleiss_kappa"]["n"] == 3


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("5,Ana,sever,none", "Row 10: “sever” is not on the scale"),
        ("2,ana,mild,severe", "Row 10 repeats row 4"),
        ("2,Cy,mild,none", "Row 10 gives case “2” the truth “none”, but row 4"),
        (",Cy,mild,none", "Row 10 has no case"),
        ("2,,mild,severe", "Row 10 has a rating but no rater"),
    ],
)
def test_a_faulty_row_is_refused_with_its_number(stats, extra, message):
    with pytest.raises(Refusal, match=message):
        stats(LONG + extra, *SCALE)


def test_grades_of_unknown_order_get_no_weighted_coefficient(stats):
    found = stats("case,A,B\n1,red,red\n2,white,mixed\n3,mixed,mixed\n")
    assert found["agreement"]["fleiss_kappa"]["value"] == pytest.approx(5 / 11)
    assert "order" in found["agreement"]["krippendorff_alpha_ordinal"]["why"]
    assert "named as positive" in found["raters"]["A"]["accuracy"]["why"]


def test_a_patient_column_widens_the_intervals(stats):
    rows = [f"{n},A,{n // 4 % 2},{int(n % 24 < 12)},P{n // 4}" for n in range(48)]
    alone, clustered = (
        stats("\n".join([f"case,rater,rating,truth,{last}", *rows]))["raters"]["A"]["accuracy"]["ci95"]
        for last in ("other", "patient")
    )
    assert clustered[0] < alone[0] < alone[1] < clustered[1]


def test_the_text_names_the_conditions_and_their_difference():
    out = StringIO()
    call_command("stats", shared("ratings/vandyke.csv"), "--positive", "3,4,5", stdout=out)
    assert "Condition 2 less 1" in out.getvalue()
    assert "0.044  (-0.000 to 0.090, n = 114)" in out.getvalue()


def test_a_sheet_can_say_how_its_models_were_chosen_and_tested(stats):
    def found(*options, fold=""):
        rows = [
            f"{n},{who},{(n + (n % every == 0)) % 2},{n % 2},{fold and fold.format(n % 3)}"
            for n in range(30)
            for who, every in (("Rater A", 4), ("M1", 7), ("M2", 9))
        ]
        return stats("\n".join(["case,rater,rating,truth,Fold", *rows]), "--models", "M1,M2", *options)

    def method(*options, **columns):
        return found(*options, **columns)["model_less_raters"]["M1"]["accuracy"]["difference"]["method"]

    assert method().endswith("simultaneous for 2 models")
    assert method("--tried", "10").endswith("simultaneous for 10 models")
    assert "simultaneous" not in method("--primary", "m1")
    assert "between fits" not in method()
    assert "between fits" in method(fold="fold {}")
    for fold, told in (("Fold {}", "was cross-validated"), ("Hospital {}", "site against site")):
        assert told in found(fold=fold)["notes"][-1]
    with pytest.raises(Refusal, match="no model “Rater A”"):
        method("--primary", "Rater A")


def test_weighted_kappa_against_the_truth_is_rs(stats):
    """With Holmquist's first pathologist as the truth."""
    reads = [line.split(",") for line in shared("ratings/holmquist.csv").read_text().split()[1:]]
    truth = {case: rating for case, rater, rating in reads if rater == "A"}
    lines = [f"{case},{rater},{rating},{truth[case]}" for case, rater, rating in reads if rater == "B"]
    found = stats("\n".join(["case,rater,rating,truth", *lines]))["raters"]["B"]["weighted_kappa"]
    assert (found["value"], found["se"]) == pytest.approx((0.778563957423245, 0.0409146369213354))
