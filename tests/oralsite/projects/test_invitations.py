import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from oralsite.projects.models import Invitation, Project, User
from oralsite.projects.roles import MANAGE
from oralsite.projects.scales import TEMPLATES
from oralsite.projects.services.invitations import accept_as_new_user, invite_first_account, open_invitation
from oralsite.projects.services.projects import create_project
from oralsite.refusal import Refusal
from tests.factories import PASSWORD


def sign_up(link, username="new"):
    return Client().post(link, {"name": "New", "username": username, "password": PASSWORD})


@pytest.fixture
def link(as_user, lead, project, north):
    form = {"roles": ["rater"], "site": north.pk}
    page = as_user(lead).post(reverse("people", args=[project.pk]), form, follow=True)
    return re.search(r'value="http://testserver(/join/[^"]+)', page.text)[1]


def test_a_link_grants_its_roles_once(link, north):
    assert sign_up(link).status_code == 302
    membership = User.objects.get(username="new").memberships.get()
    assert (membership.roles, membership.site) == (["rater"], north)
    assert sign_up(link, "second").status_code == 404


def test_the_database_does_not_hold_the_link(link):
    assert link.split("/")[2] not in str(list(Invitation.objects.values()))


def test_an_expired_link_makes_no_account(link):
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert sign_up(link).status_code == 404


def test_a_taken_user_name_leaves_the_link_usable(link):
    assert "That username is taken" in sign_up(link, "LEAD").text
    assert sign_up(link).status_code == 302


def test_someone_with_an_account_joins_with_it(link, as_user, outsider, project):
    as_user(outsider).post(link)
    assert project in Project.objects.visible_to(outsider)


def test_the_first_account_leads_the_projects_made_on_the_command_line(db):
    project = create_project(name="Early", scale=TEMPLATES["risk"], lead=None)
    outdated, current = invite_first_account(), invite_first_account()
    assert sign_up(reverse("join", args=[outdated])).status_code == 404
    sign_up(reverse("join", args=[current]))
    assert list(Project.objects.visible_to(User.objects.get(), MANAGE)) == [project]
    assert invite_first_account() is None


def test_a_form_sent_twice_at_once_makes_one_account_and_says_so(link):
    first, second = (open_invitation(link.split("/")[2]) for _ in range(2))
    account = {"username": "new", "name": "New", "password": PASSWORD}
    accept_as_new_user(invitation=first, **account)
    with pytest.raises(Refusal, match="already been used"):
        accept_as_new_user(invitation=second, **account)
