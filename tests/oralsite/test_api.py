"""Tokens, invitations, and the example in docs/api.md."""

import re
from pathlib import Path

import pytest

from oralsite.projects.services.tokens import issue_token, revoke_token
from tests.factories import add_image, add_member, with_token
from tests.raters.studies import H, S, add_cases


def test_a_token_is_hashed_and_works_until_revoked_or_expired(project, lead, clock):
    tile = f"/api/images/{add_image(project).pk}/tiles/0/0/0.jpg"
    first, second = with_token(lead), with_token(lead, days=5)
    assert first._credentials["HTTP_AUTHORIZATION"][7:] not in str(list(lead.tokens.values()))
    assert [first.get(url).status_code for url in (tile, "/api/projects/", "/account/")] == [200, 200, 302]
    clock.advance(days=2)
    assert (first.get(tile).status_code, second.get(tile).status_code) == (401, 200)
    revoke_token(token=lead.tokens.latest("pk"))
    assert second.get(tile).status_code == 401


def test_an_unknown_address_is_a_404_in_json(lead):
    answer = with_token(lead).get("/api/nothing/")
    assert (answer.status_code, answer.json()) == (404, {"detail": "Not found."})


def test_an_invitation_shows_its_link_once_and_can_be_withdrawn(project, north, lead):
    api, url = with_token(lead), f"/api/projects/{project.pk}/invitations/"
    made = api.post(url, {"roles": ["curator"], "site": north.pk}).json()
    assert "/join/" in made.pop("link")
    assert api.get(url).json()["results"] == [made]
    api.delete(f"/api/invitations/{made['id']}/")
    assert not project.invitations.exists()


@pytest.mark.django_db(transaction=True)
def test_the_manuals_example_runs(project, lead, live_server, monkeypatch, capsys):
    add_cases(project, H, S, S)
    monkeypatch.setenv("ORALSITE_TOKEN", issue_token(user=lead, name="Manual", days=1))
    [code] = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.DOTALL
    )
    exec(code.replace("https://oralsite.example.org", live_server.url), {})
    assert capsys.readouterr().out.split() == ["C001", "severe", "C002", "severe"]


def test_a_misspelt_field_or_filter_is_refused_by_name(project, north, lead):
    api, root = with_token(lead), f"/api/projects/{project.pk}"
    member = add_member(project, "confined", "viewer", site=north).memberships.get()
    answers = [
        api.post(f"{root}/invitations/", {"roles": ["viewer"], "site_id": north.pk}),
        api.post(f"{root}/studies/", {"name": "S", "selection": {"site": [north.pk]}}),
        api.post(f"{root}/experiments/", {"recipe": "texture"}),
        api.put(f"/api/members/{member.pk}/", {"roles": ["reviewer"]}),
        api.get(f"{root}/cases/?referense=severe"),
        api.get(f"{root}/cases/?reference=severe&reference=healthy"),
    ]
    assert {one.status_code for one in answers} == {400}
    named = [name for one in answers for name in one.json()]
    assert named == ["site_id", "selection.site", "recipe", "site", "referense", "reference"]
