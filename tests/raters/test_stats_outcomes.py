import csv
import json
from io import StringIO

import pytest
from django.core.management import call_command

from oralsite.refusal import Refusal
from tests.shared_data import shared

GRADES = ("mild", "moderate", "severe")
# A case's grade, the model's score, its time, and whether the event came.
CASES = [(GRADES[n % 3], n * 7 % 30 - 9.25, 40 - n * 5 % 11 * (n % 3 + 1), int(n % 4 > 0)) for n in range(30)]


def long(events=("0", "1"), header="case,rater,kind,rating,score,time,event"):
    rows = [
        f"{n},Ana,human,{grade},,{time},{events[event]}" for n, (grade, _, time, event) in enumerate(CASES)
    ]
    rows += [
        f"{n},Net,model,,{score},{time},{events[event]}" for n, (_, score, time, event) in enumerate(CASES)
    ]
    return "\n".join([header, *rows]) + "\n"


def wide(header="case,Ana,Net,time,event", grades=GRADES):
    rows = [
        f"{n},{grades[GRADES.index(grade)]},{score},{time},{event}"
        for n, (grade, score, time, event) in enumerate(CASES)
    ]
    return "\n".join([header, *rows]) + "\n"


@pytest.fixture
def stats(tmp_path):
    def run(text, *options, as_json=True):
        path, out = tmp_path / "ratings.csv", StringIO()
        path.write_text(text)
        call_command("stats", path, *["--json"] * as_json, *options, stdout=out)
        return json.loads(out.getvalue()) if as_json else out.getvalue()

    return run


def figures(document):
    each = [(one["c_index"], one["log_rank"]) for one in document["raters"].values()]
    return each, [one["difference"] for one in document["outcome"]["model_less_raters"].values()]


@pytest.mark.parametrize("options", [(), ("--scale", "well,moderate,poor", "--positive", "poor")])
def test_the_colon_trial_gives_rs_answers(stats, options):
    expected = json.loads(shared("outcomes/colon.expected.json").read_text())
    found = stats(shared("outcomes/colon.csv").read_text(), "--horizon", "1826", *options)["raters"]
    for name, answer in expected["c_index"].items():
        assert {key: found[name]["c_index"][key] for key in answer} == pytest.approx(answer, abs=1e-6)
        assert found[name]["c_index"]["n"] == 888
    for grade, answer in expected["event_free_at_1826_days"].items():
        free = found["grade"]["curves"][grade]["event_free_at_horizon"]
        assert [free["value"], *free["ci95"]] == pytest.approx([answer["value"], *answer["ci95"]], abs=1e-6)
    test = expected["log_rank"]
    assert {key: found["grade"]["log_rank"][key] for key in test} == pytest.approx(test, abs=1e-6)


def test_a_model_meets_a_rater_in_the_raters_grades_with_or_without_calls(stats):
    rows = list(csv.reader(StringIO(shared("outcomes/colon.csv").read_text())))
    for row in (one for one in rows if one[2] == "model"):
        row[3:5] = "", str(100 * float(row[4]) - 30)
    found = stats("\n".join(map(",".join, rows)))
    [pair] = found["outcome"]["pairs"]
    assert found["raters"]["nodes"]["c_index"]["value"] == pytest.approx(0.628408809)
    assert pair["c_of_second"] == found["raters"]["grade"]["c_index"]
    assert pair["c_of_first"]["value"] < 0.6
    assert list(found["raters"]["nodes"]["curves"]) == ["lowest third", "middle third", "highest third"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (long(("no", "Yes")), ()),
        (long(("FALSE", "TRUE")), ()),
        (long(("0.0", "1.0")), ()),
        (long(("Censored", "Malignant transformation")), ()),
        (long(("alive", "dead")), ()),
        (long(("1", "2")), ("--event", "2")),
        (long(("fine", "ill")), ("--event", "ill")),
        (long(header="case,rater,kind,rating,score,Follow-up (months),Status"), ()),
        (long(header="case,rater,kind,rating,score,t,e"), ("--column", "time=t", "--column", "event=e")),
        (long().replace("model,,", "model,@").replace(",,", ",").replace("@", "").replace("score,", ""), ()),
        (wide(), ()),
        (wide(), ("--models", "Net")),
        (wide("id,grade,score,time,event"), ()),
        (wide(grades=("1", "2", "3")), ()),
        (wide(grades=("Low risk", "Intermediate risk", "High risk")), ()),
        (wide(grades=("c", "a", "b")), ("--scale", "c,a,b", "--models", "Net")),
    ],
)
def test_other_spellings_and_layouts_give_the_same(stats, text, options):
    assert figures(stats(text, *options)) == figures(stats(long()))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (long(("1", "2")), (), "more than one way"),
        (long(("recurrence", "transformation")), (), "more than one way"),
        (long(("nothing yet", "death")), (), "more than one way"),
        (long(("0", "perhaps")), (), "Row 3: it is not clear what the event “perhaps” means"),
        (long(), ("--event", "2"), "No row has the event “2”"),
        (
            long() + "0,Ben,human,mild,,41,0",
            (),
            "Row 62 gives case “0” the time “41”, but row 2 gave it “40”",
        ),
        (long() + "0,Ben,human,mild,,40,1", (), "Row 62 gives case “0” the event “1”"),
        (long() + "30,Ana,human,mild,,-3,0", (), "Row 62: the time “-3” is not a number of zero or more"),
        (long() + '30,Ana,human,mild,,"1,826",0', (), "could be 1.826 or 1826"),
        (long(), ("--horizon", "0"), "above zero"),
        (
            long(header="case,rater,kind,rating,score,time,x"),
            ("--horizon", "5"),
            "no columns “time” and “event”",
        ),
    ],
)
def test_what_cannot_be_read_one_way_is_refused(stats, text, options, message):
    with pytest.raises(Refusal, match=message):
        stats(text, *options)


def test_a_time_alone_is_no_follow_up(stats):
    found = stats("case,rater,rating,time\n1,Ana,mild,12\n1,Ben,mild,30\n2,Ana,severe,9\n")
    assert "outcome" not in found
    assert "Columns not used: time." in found["notes"]


def test_blanks_are_left_out_and_counted(stats):
    more = "30,Ana,human,mild,,,1\n31,Ana,human,mild,,5,NA\n32,Ana,human,,,5,1\n0,Ben,human,mild,,,\n"
    found = stats(long() + more)
    assert found["outcome"]["left_out"] == {"no_follow_up": 2}
    assert found["raters"]["Ana"]["c_index"] == stats(long())["raters"]["Ana"]["c_index"]
    assert found["raters"]["Ben"]["curves"]["mild"]["n"] == 1


def test_a_blank_score_leaves_its_case_out_of_c(stats):
    found = stats(long() + "30,Net,model,mild,NaN,7,1")["raters"]["Net"]["c_index"]
    assert found == stats(long())["raters"]["Net"]["c_index"]


def test_scores_alone_are_enough(stats):
    rows = [f"{n},Net,{score},{time},{event}" for n, (_, score, time, event) in enumerate(CASES)]
    for text in (["case,rater,score,time,event", *rows], ["case,rater,rating,time,event", *rows]):
        assert stats("\n".join(text))["raters"]["Net"]["c_index"] == stats(long())["raters"]["Net"]["c_index"]


def test_grades_of_unknown_order_get_curves_but_no_c(stats):
    ana = stats(wide(grades=("c", "a", "a")))["raters"]["Ana"]
    assert "order of the grades is not known" in ana["c_index"]["why"]
    assert ana["log_rank"]["df"] == 1


@pytest.mark.parametrize(
    "rows",
    ["event\n2\n1\n0\n0", "event\ndied\ntransformed\nwell\nwell", "event,death\n0,1\n1,1\n0,0\n0,no"],
)
def test_a_death_competes(stats, rows):
    starts = ["case,rater,rating,time", *(f"{n},Ana,mild,{n}" for n in range(4))]
    text = "\n".join(f"{start},{end}" for start, end in zip(starts, rows.split(), strict=True))
    outcome = stats(text, "--horizon", "2")["outcome"]
    assert (outcome["deaths"], outcome["risk_at_horizon"]["value"]) == (1, 0.25)


def test_a_patients_cases_count_as_one(stats):
    header, *rows = wide().split()
    twice = [f"P{row.split(',')[0]},{copy}{row}" for row in rows for copy in "ab"]
    found, once = stats("\n".join([f"patient,{header}", *twice])), stats(wide())
    for name in ("Ana", "Net"):
        assert found["raters"][name]["c_index"]["ci95"] == pytest.approx(
            once["raters"][name]["c_index"]["ci95"]
        )
        assert found["raters"][name]["log_rank"]["clustered"]


def test_results_are_split_by_treatment(stats):
    header, *rows = wide().split()
    text = "\n".join(
        [f"{header},treatment", *(f"{row},{('Laser', '')[n % 2]}" for n, row in enumerate(rows))]
    )
    laser, unknown = stats(text)["outcome"]["by_treatment"]
    assert (laser["treatment"], unknown["treatment"], laser["n"]) == ("Laser", None, 15)
    assert laser["c_index"]["Ana"] == stats("\n".join([header, *rows[::2]]))["raters"]["Ana"]["c_index"]


@pytest.mark.parametrize("text", [long(("0", "0")), long(("", ""))])
def test_without_events_it_says_that_nothing_can_be_told(stats, text):
    assert "No patient has had the event" in stats(text, "--horizon", "20", as_json=False)


def test_the_text_has_the_main_figures(stats):
    text = stats(long(), "--horizon", "20", "--positive", "severe", as_json=False)
    value = stats(long())["raters"]["Net"]["c_index"]["value"]
    for part in (f"{value:.3f}", "Log-rank test", "Risk by 20, severe", "Sensitivity at 20", "Net less Ana"):
        assert part in text
