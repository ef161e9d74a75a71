import pytest
from django.urls import reverse

from annotations.models import Sighting, Task
from classifier.models import Proposal
from classifier.services.outlining import checking
from oralsite.projects.models import Project
from tests.classifier.outliners import add_field, add_outliner, add_proposal, draw_tissues, labels_of
from tests.factories import add_member


@pytest.fixture
def blinded(project, annotator, image):
    Project.objects.filter(pk=project.pk).update(hide_diagnosis=True)
    Task.objects.create(image=image, annotator=annotator, number=1)
    return annotator


def test_a_blinded_annotator_checks_only_their_own_images(project, outliner, proposal, blinded, as_user):
    other, client = add_proposal(outliner, add_field(project, "P2")), as_user(blinded)
    page = client.get(reverse("proposals", args=[project.pk]), follow=True)
    assert page.context["proposal"] == proposal
    assert page.context["after"] is None
    for secret in (proposal.image.name, "P1"):
        assert f">{secret}<" not in page.text
    for name, pk in (("proposal", other.pk), ("api-proposal", other.pk), ("outliner", outliner.pk)):
        assert client.get(reverse(name, args=[pk])).status_code == 404


def test_a_proposal_that_may_hold_the_diagnosis_is_hidden_from_the_blinded(project, image, blinded, lead):
    add_proposal(add_outliner(project, ["lesion"]), image)
    add_proposal(add_outliner(project), image)
    assert Proposal.objects.visible_to(blinded).count() == 1
    epithelium = labels_of(project)[0]
    epithelium.grade = "severe"
    epithelium.save()
    assert not Proposal.objects.visible_to(blinded)
    assert Proposal.objects.visible_to(lead).count() == 2


def test_a_proposal_never_shows_what_a_hidden_colleague_drew(project, outliner, image, blinded, lead):
    draw_tissues(image, lead)
    add_proposal(outliner, image, on_drawing=True, polygons=[[], []])
    assert not Proposal.objects.visible_to(blinded)


def test_images_that_measure_agreement_are_drawn_without_proposals(project, proposal, image, annotator):
    Task.objects.create(image=image, annotator=annotator, number=1)
    assert checking.queue_of(annotator, project)
    Task.objects.create(image=image, annotator=add_member(project, "second", "annotator"), number=1)
    assert not checking.queue_of(annotator, project)


def test_a_member_of_one_site_checks_only_that_site(project, outliner, proposal, south):
    theirs = add_proposal(outliner, add_field(project, "P2", site="South"))
    assert list(checking.queue_of(add_member(project, "southerner", "annotator", site=south), project)) == [
        theirs
    ]


def test_checking_shows_nobody_the_diagnosis(outliner, proposal, image, lead, as_user):
    for name, pk in (("proposal", proposal.pk), ("outliner", outliner.pk)):
        page = as_user(lead).get(reverse(name, args=[pk]))
        assert page.status_code == 200
        assert image.name not in page.text
    assert not Sighting.objects.exists()
