"""Release 505665f said only in its audit trail what was edited by hand. Its samples hold no such edit."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.annotations.services.importing.importing import import_images

BEFORE = [("annotations", "0005_history_of_values")]


@pytest.fixture
def upgraded(project, north, lead, transactional_db):
    """Each patient's age and diagnosis have another past."""
    cases = {}
    for name in ("sheet", "edited", "bulk", "sheet again", "added", "adopted"):
        patient = project.patients.create(site=north, pseudonym=name, age=50)
        cases[name] = project.cases.create(patient=patient, code="C", reference="healthy")

    def log(action, target, **detail):
        project.audit_entries.create(action=action, actor=lead, target_id=target.pk, detail=detail)

    for name in ("edited", "sheet again"):
        log("patient.edited", cases[name].patient, fields=["age"])
        log("case.edited", cases[name], fields=["reference"])
    log("patient.updated", cases["sheet again"].patient, fields=["age"])
    log("reference.set", cases["sheet again"])
    log("patient.bulk_edited", project, ids=[cases["bulk"].patient_id], fields=["age"])
    log("case.added", cases["added"])
    project.cases.filter(pk=cases["adopted"].pk).update(reference_source="Consensus 1 of “Look”")
    cases["adopted"].reference_revisions.create(version=1, reference="healthy", author=lead)
    project.cases.filter(pk=cases["sheet"].pk).update(extra={"merged from": "twin (North)"})
    log("patient.merged", cases["sheet"].patient)
    MigrationExecutor(connection).migrate(BEFORE)
    call_command("migrate", verbosity=0)
    return cases


def test_what_was_edited_by_hand_before_the_upgrade_is_held(upgraded, project, lead):
    rows = "".join(f"{name},C,North,severe,51\n" for name in [*upgraded, "twin"])
    result = import_images(project, f"patient,case,site,diagnosis,age\n{rows}")
    held = {(line["record"].split(" / ")[1], line["field"]) for line in result["held"]}
    assert held == {
        ("edited", "age"),
        ("edited", "diagnosis"),
        ("bulk", "age"),
        ("added", "diagnosis"),
        ("adopted", "diagnosis"),
        ("adopted", "reference_source"),
        ("twin", "record"),
    }
    assert {line["set_by"] for line in result["changes"]} == {"An earlier import"}
    assert all(
        line["set_by"].startswith(f"{lead}, by hand") for line in result["held"] if line["field"] == "age"
    )
