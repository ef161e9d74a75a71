"""Every route and method, as every role, another site, another project and nobody."""

from django.conf import settings
from django.db import transaction
from django.test import Client
from django.urls import reverse

from oralsite.projects.models import User
from oralsite.projects.roles import Role
from tests.factories import PASSWORD, add_member
from tests.routes.access import ACCESS
from tests.routes.world import build_world

FORM = "application/x-www-form-urlencoded"


def test_each_route_admits_exactly_those_in_the_table(project, lead, rater, other, outsider, south, as_user):
    world = build_world(project, lead, rater, other)
    people = {"lead": lead, "rater": rater, "annotator": world.annotator, "other project": outsider}
    people |= {
        role.value: add_member(project, role, role) for role in (Role.CURATOR, Role.REVIEWER, Role.VIEWER)
    }
    people["other site"] = add_member(
        project, "south", Role.CURATOR, Role.REVIEWER, Role.ANNOTATOR, site=south
    )
    people["administrator"] = User.objects.create_superuser("administrator", password=PASSWORD)
    sessions = {name: as_user(user).session.session_key for name, user in people.items()} | {"nobody": ""}
    client, sign_in = Client(), f"{reverse(settings.LOGIN_URL)}?next="

    def admits(session, method, url):
        client.cookies["sessionid"] = session
        with transaction.atomic():
            response = client.generic(method, url, f"user={other.username}" * (method == "POST"), FORM)
            transaction.set_rollback(True)
        return response.status_code not in (401, 403, 404, 405) and not response.get(
            "Location", ""
        ).startswith(sign_in)

    wrong = {}
    for name, url in world.urls.items():
        found = tuple(
            {
                who
                for who, session in sessions.items()
                if any(admits(session, method, url) for method in methods)
            }
            for methods in (["GET"], ["POST", "PUT", "PATCH", "DELETE"])
        )
        if found != ACCESS[name]:
            wrong[name] = [
                (sorted(one - allowed), sorted(allowed - one))
                for one, allowed in zip(found, ACCESS[name], strict=True)
            ]
    assert not wrong, "For GET and for the rest, who got in and who was kept out:\n" + "\n".join(
        map(str, wrong.items())
    )
