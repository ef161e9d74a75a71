"""A study stripped to what the first release stored must get back what is recorded today."""

import json

import pytest
from django.apps import apps

from raters.first_release import Recovered, upgrade_studies
from raters.models import Amendment, Read
from raters.services.closing.close import close_study
from raters.services.design import amendments
from raters.services.reading.imported_reads import import_reads
from tests.raters.studies import H, S, add_cases, add_model, add_study, finish_round

ADDED = {
    "raters.studycase": ("site", "patient_number", "traits", "added_at"),
    "raters.studyview": ("device",),
    "raters.amendment": ("before", "after", "after_answers"),
    "raters.read": ("read_import", "aid_positive", "aid_threshold"),
}


def stored(label):
    model = apps.get_model(label)
    rows = model.objects.order_by("pk").values(*(one.name for one in model._meta.concrete_fields))
    return json.loads(json.dumps(list(rows), default=str))


def first_release(label):
    for row in stored(label):
        old = {name: value for name, value in row.items() if name not in ADDED.get(label, ())}
        if label == "raters.study":
            old["flow"] = {name: one for name, one in row["flow"].items() if name != "eligible_sites"}
        elif label == "raters.studycase":
            old["aid_positive"] = row["aid_score"] and row["aid_score"] >= 0.5
        elif label == "raters.amendment":
            old["after_answers"] = False
        elif label == "raters.read":
            old["imported_from"] = Read.objects.get(pk=row["id"]).imported_from
        yield old


@pytest.fixture
def study(project, rater, north, clock, tmp_path):
    cases = add_cases(project, H, S, S)
    project.patients.update(age=61)
    project.images.update(device="Scanner")
    model = add_model(project, dict.fromkeys(cases, 0.4), name="Probe → v2. (a)")
    design = {"aid": "after", "comparison": "model", "selection": {"sites": [north.pk]}}
    study = add_study(project, rater, model=model, **design)

    def amend(**changes):
        amendments.amend_comparison(study=study, reason="Protocol", actor=None, **changes)

    finish_round(study, rater)
    amend(threshold=0.3, margin=5, measure="auc")
    amendments.add_cases(study=study, codes=[add_cases(project, H)[0].code], reason="Late", actor=None)
    for name in ("Rater C", "Rater D"):
        clock.advance(minutes=5)
        (path := tmp_path / "reads.csv").write_text(
            f"case,condition,{name}\nC000,unaided,{S}\nC001,unaided,{S}"
        )
        import_reads(study=study, path=path, source="on glass", new_raters=True, actor=None)
    amend(positive=[H])
    amend(comparison="none")
    close_study(study=study, actor=None)
    return study


def test_the_history_is_recovered(study):
    def upgraded(label):
        return json.loads(json.dumps(list(upgrade_studies(first_release, label)), default=str))

    sheets = {
        old["id"]: new["id"]
        for old, new in zip(upgraded("raters.readimport"), stored("raters.readimport"), strict=True)
    }
    assert (len(sheets), upgraded("raters.study")[0]["flow"]) == (2, study.flow)
    for label, names in ADDED.items():
        for found, row in zip(upgraded(label), stored(label), strict=True):
            found |= {"read_import": sheets.get(found.get("read_import"))}
            # The first release's only time for an added case is its amendment's.
            assert bool(found.pop("added_at", None)) == bool(row.pop("added_at", None))
            assert [found.get(name) for name in names] == [row.get(name) for name in names], label
    assert [one["after_answers"] for one in upgraded("raters.amendment")] == [False, False, True, True]


def test_a_log_that_cannot_be_read_leaves_the_earlier_comparisons_unrecorded(study):
    Amendment.objects.filter(change__startswith="Positive").update(change="Graus positivos: a → b.")
    recovered = Recovered(first_release)
    known = [bool(recovered.amendment(row)["before"]) for row in first_release("raters.amendment")]
    assert known == [False, False, False, True]
