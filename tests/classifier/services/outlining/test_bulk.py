import pytest
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.models import Image, Region
from classifier.services.outlining import bulk, checking
from classifier.services.outlining.proposing import in_need, require_mucosa_fits
from oralsite.refusal import Refusal
from tests.classifier.outliners import add_field, add_outliner, add_proposal, labels_of
from tests.factories import run_jobs


def states(outliner):
    return list(outliner.proposals.values_list("state", flat=True))


def test_the_most_certain_are_accepted_and_marked_unseen(project, outliner, lead):
    for certainty in (0.2, 0.4, 0.6):
        add_proposal(outliner, add_field(project, f"P{certainty}"), certainty)
    add_proposal(outliner, add_field(project, "empty"), 0.9, empty=True)
    bulk.start_accepting(outliner=outliner, most=2, actor=lead)
    run_jobs()
    assert states(outliner) == ["waiting", "unseen", "unseen", "waiting"]
    assert set(Region.objects.values_list("origin", "author")) == {("unseen", lead.pk)}


def test_a_decision_made_while_the_job_waited_stands(outliner, proposal, lead, annotator):
    bulk.start_accepting(outliner=outliner, actor=lead)
    checking.reject(proposal=proposal, actor=annotator)
    run_jobs()
    assert (states(outliner), Region.objects.count()) == (["rejected"], 0)


def test_taking_back_spares_what_was_corrected(project, outliner, proposal, image, lead, change):
    other = add_proposal(outliner, add_field(project, "P2"), 0.9)
    bulk.start_accepting(outliner=outliner, actor=lead)
    run_jobs()
    change(image.regions.first(), lead, (0, 0, 100, 50))
    bulk.start_taking_back(outliner=outliner, actor=lead)
    run_jobs()
    assert states(outliner) == ["unseen", "waiting"]
    assert image.regions.present().count() > 2
    assert not other.image.regions.present()


def test_nearby_mucosa_still_waits_for_a_person(project, image, lead):
    outliner, [normal] = add_outliner(project, ["lesion"], histology=False), labels_of(project, ["normal"])
    add_proposal(outliner, image, mucosa=to_geojson(box(10, 80, 40, 110)), mucosa_label=normal)
    bulk.start_accepting(outliner=outliner, actor=lead)
    run_jobs()
    assert [one.label.name for one in image.regions.all()] == ["lesion"]
    assert not bulk.acceptable(outliner)
    checking.accept(proposal=checking.queue_of(lead, project).get(), actor=lead)
    found = [(one.label.name, one.origin) for one in image.regions.all()]
    assert found == [("lesion", "unseen"), ("normal", "accepted")]

    bulk.start_taking_back(outliner=outliner, actor=lead)
    run_jobs()
    # A later round proposes the lesion again, and the confirmed mucosa is not doubled.
    outliner.proposals.waiting().withdraw()
    Image.objects.update(kind="photograph")
    assert list(in_need(outliner, Image.objects.all(), normal)) == [image]
    again = add_proposal(outliner, image, mucosa=to_geojson(box(10, 80, 40, 110)), mucosa_label=normal)
    assert [one.label.name for one in checking.shapes_to_add(again)] == ["lesion"]


def test_mucosa_needs_a_label_that_stands_for_a_negative_grade(project):
    outliner = add_outliner(project, ["lesion"], histology=False)
    require_mucosa_fits(outliner, project.labels.get(grade=project.negative[0]))
    for label in (*labels_of(project, ["mucosa"]), project.labels.get(grade=project.positive[0])):
        with pytest.raises(Refusal, match="no negative diagnosis"):
            require_mucosa_fits(outliner, label)
