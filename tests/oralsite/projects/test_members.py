import pytest
from django.urls import reverse

from oralsite.projects.roles import Role
from oralsite.projects.services.members import remove_member, set_member
from oralsite.refusal import Refusal
from tests.factories import add_image


def test_the_last_lead_can_neither_leave_nor_step_down(project, lead):
    with pytest.raises(Refusal, match="needs a lead"):
        remove_member(membership=lead.memberships.get(), actor=lead)
    with pytest.raises(Refusal, match="needs a lead"):
        set_member(project=project, user=lead, roles=[Role.VIEWER], site=None, actor=lead)


def test_a_lead_cannot_be_confined(project, annotator, north, lead):
    with pytest.raises(Refusal, match="cannot be confined"):
        set_member(project=project, user=annotator, roles=[Role.LEAD], site=north, actor=lead)


def test_removal_takes_effect_on_the_next_tile(project, lead, annotator, as_user):
    tile, client = reverse("api-tile", args=[add_image(project).pk, 0, 0, 0]), as_user(annotator)
    assert client.get(tile).status_code == 200
    as_user(lead).post(reverse("member-remove", args=[annotator.memberships.get().pk]))
    assert client.get(tile).status_code == 404
