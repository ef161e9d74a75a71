"""The migration and the archive's upgrade recover, from the first release's rows, what is recorded today."""

import json
from importlib import import_module

import pytest
from django.apps import apps

from annotations.models import Sighting
from annotations.services.records.references import set_reference
from raters.first_release_knowledge import upgrade_knowledge
from raters.models import Adoption, Read
from raters.services.closing.adjudication import form_consensus
from raters.services.closing.adoption import adopt_consensus
from raters.services.closing.close import close_study
from tests.annotations.services.exporting.exporting import exported
from tests.factories import add_image
from tests.raters.studies import H, S, add_cases, add_study, closed_study, finish_round


def stored():
    return (
        dict(Read.objects.values_list("pk", "exposure")),
        set(Sighting.objects.values_list("user", "case")),
        set(Adoption.objects.values_list("grade", "revision")),
    )


@pytest.fixture
def today(project, lead, rater, other):
    """What is recorded today. The database is left without it."""
    cases = add_cases(project, H, S, H)
    consensus = form_consensus(study=closed_study(project, {rater: [S, S]}), method="majority", actor=lead)
    adopt_consensus(consensus=consensus, actor=lead)
    set_reference(case=cases[0], reference=H, source="Deeper levels", actor=lead)
    adopt_consensus(consensus=consensus, actor=lead)
    set_reference(case=cases[1], reference=H, source="Deeper levels", actor=lead)
    finish_round(practice := add_study(project, rater, other, practice=1), rater)
    patient = practice.cases.get(practice=True).case.patient
    add_image(project, patient=patient.pseudonym, case="Second biopsy", diagnosis=S)
    close_study(study=practice, actor=lead)
    closed_study(project, {rater: [S] * 4, other: [S] * 4})
    flags, _, adopted = recorded = stored()
    assert (sorted(filter(None, flags.values())), len(adopted)) == (["patient", "reference"], 3)
    Read.objects.update(exposure="")
    Sighting.objects.filter(user=rater).delete()
    Adoption.objects.all().delete()
    return recorded


def test_the_migration(today, rater, clock):
    clock.advance(days=30)
    import_module("raters.migrations.0006_recover_knowledge").recover(apps, None)
    assert stored() == today
    practice = Read.objects.get(assignment__study_case__practice=True)
    assert Sighting.objects.get(user=rater).at == practice.submitted_at


def test_the_archive(today, project, rater):
    zipped = exported(project, "archive")

    def upgraded(label):
        def old(name):
            return map(json.loads, zipped.read(f"tables/{name}.jsonl").splitlines())

        return list(upgrade_knowledge(old, label))

    sightings = upgraded("annotations.sighting")
    assert today == (
        {row["id"]: row["exposure"] for row in upgraded("raters.read")},
        {(row["user"], row["case"]) for row in sightings},
        {(row["grade"], row["revision"]) for row in upgraded("raters.adoption")},
    )
    assert len({row["id"] for row in sightings}) == len(sightings)
