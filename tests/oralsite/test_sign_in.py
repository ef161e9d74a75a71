import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import reverse

from oralsite.projects.adapters import secret_key_fits
from oralsite.projects.models import AuditEntry, User
from oralsite.projects.services.accounts import set_active
from oralsite.projects.services.invitations import invite, open_invitation
from oralsite.projects.services.members import remove_member, set_member
from oralsite.projects.services.tokens import issue_token, owner_of
from tests.factories import PASSWORD, add_image


def sign_in(username, password=PASSWORD):
    client = Client()
    return client, client.post(reverse("account_login"), {"login": username, "password": password})


def is_in(client):
    return client.get(reverse("account")).status_code == 200


def test_guessing_is_stopped_and_recorded(lead):
    for _ in range(5):
        sign_in("lead", "wrong password")
    client, page = sign_in("lead")
    assert "Too many failed" in page.text
    assert not is_in(client)
    assert AuditEntry.objects.filter(action="account.sign_in_failed", actor=lead).count() == 5


def test_a_forgotten_password_is_reset_by_mail_once(lead, client, settings, mailoutbox):
    assert "sends no mail" in client.get(reverse("account_reset_password")).text
    settings.MAIL_CONFIGURED = True
    User.objects.update(email="lead@example.org")
    for address in ("stranger@example.org", "lead@example.org"):
        client.post(reverse("account_reset_password"), {"email": address})
    [link] = (re.search(r"http://\S+", mail.body)[0] for mail in mailoutbox)
    client.post(client.get(link).url, dict.fromkeys(("password1", "password2"), "a new long password"))
    assert is_in(sign_in("lead", "a new long password")[0])
    assert "no longer works" in Client().get(link, follow=True).text


@pytest.mark.django_db(transaction=True)
def test_a_project_can_require_a_second_step(project, lead, annotator, as_user, settings):
    tile = reverse("api-thumbnail", args=[add_image(project).pk])
    client, _ = sign_in("annotator")
    as_user(lead).post(reverse("require-totp", args=[project.pk]), {"required": ""})
    assert (client.get(tile).status_code, client.get("/").url) == (403, reverse("mfa_activate_totp"))

    secret = client.get(reverse("mfa_activate_totp")).context["form"].secret

    def code(steps=0):
        return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps))}

    assert "Unused codes" in client.post(reverse("mfa_activate_totp"), code(), follow=True).text
    assert client.get(tile).status_code == 200
    assert secret not in str(list(Authenticator.objects.values()))
    again, asked = sign_in("annotator")
    assert not is_in(again)
    again, asked = sign_in("annotator")
    again.post(asked.url, code(1))
    assert is_in(again)
    assert AuditEntry.objects.filter(action="account.second_step_added").count() == 1

    assert secret_key_fits()
    settings.SECRET_KEY = "another host's"
    again, asked = sign_in("annotator")
    again.raise_request_exception = False
    assert (secret_key_fits(), "secret key" in again.post(asked.url, code()).text) == (False, True)


def test_an_idle_session_ends_however_much_its_pages_poll(project, lead, as_user, monkeypatch):
    poll = reverse("api-changes", args=[add_image(project).pk])
    busy, idle, start = as_user(lead), as_user(lead), time.time()
    for minutes in (0, 40):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: start + 60 * minutes)
        assert is_in(busy)
        assert idle.get(poll).status_code == 200
    monkeypatch.setattr(time, "time", lambda: start + 60 * 80)
    assert (is_in(busy), is_in(idle)) == (True, False)


def test_removing_a_member_or_closing_an_account_takes_effect_at_once(project, lead, annotator, as_user):
    tile = reverse("api-tile", args=[add_image(project).pk, 0, 0, 0])
    client, administrator = as_user(annotator), as_user(User.objects.create_superuser("administrator"))
    assert client.get(tile).status_code == 200
    remove_member(membership=annotator.memberships.get(), actor=lead)
    assert (client.get(tile).status_code, is_in(client)) == (404, True)
    administrator.post(reverse("system-account", args=[annotator.pk]), {"action": "close"})
    assert not is_in(client)


def test_reopening_an_account_revives_no_session_or_token(lead, annotator):
    (client, _), token = sign_in("annotator"), issue_token(user=annotator, name="Script", days=1)
    for active in (False, True):
        set_active(user=annotator, active=active, actor=lead)
    assert (is_in(client), owner_of(token), is_in(sign_in("annotator")[0])) == (False, None, True)


def test_a_removed_lead_cannot_return_by_their_own_invitation(project, lead, annotator):
    membership = set_member(project=project, user=annotator, roles=["lead"], site=None, actor=lead)
    links = [
        invite(project=project, roles=["lead"], site=None, note="", actor=one) for one in (lead, annotator)
    ]
    remove_member(membership=membership, actor=lead)
    assert [bool(open_invitation(link)) for link in links] == [True, False]


def test_the_trail_keeps_sign_ins_for_just_the_time_of_membership(project, lead, outsider, as_user):
    sign_in("outsider")
    membership = set_member(project=project, user=outsider, roles=["viewer"], site=None, actor=lead)
    sign_in("outsider")
    remove_member(membership=membership, actor=lead)
    sign_in("outsider")
    page = as_user(lead).get(reverse("audit", args=[project.pk]), {"who": "outsider"})
    assert [one.action for one in page.context["page"]] == [
        "member.removed",
        "account.signed_in",
        "member.set",
    ]
    assert (f"<td>{outsider}</td>" in page.text, "roles: viewer" in page.text) == (True, True)


def test_a_lead_searches_and_exports_a_trail_that_cannot_change(project, lead, annotator, outsider, as_user):
    case = add_image(project).case
    sign_in("outsider")
    sign_in("annotator")[0].get(reverse("case", args=[case.pk]))
    url = reverse("audit", args=[project.pk])
    found = as_user(lead).get(url, {"who": "annot"}).context["page"]
    assert [entry.action for entry in found] == ["case.viewed", "account.signed_in", "member.set"]
    found = as_user(lead).get(url, {"record": f"case {case.pk}", "what": "viewed"}).context["page"]
    assert [entry.action for entry in found] == ["case.viewed"]
    exported = as_user(lead).get(url, {"what": "signed in", "csv": 1}).getvalue().decode()
    assert ("annotator" in exported, "outsider" in exported) == (True, False)
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        AuditEntry.objects.update(actor=None)


@pytest.fixture
def provider(settings):
    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            endpoints = {
                f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "userinfo")
            }
            answers = {
                "/.well-known/openid-configuration": endpoints | {"issuer": origin},
                "/token": {"access_token": "granted", "token_type": "Bearer"},
                "/userinfo": {
                    "sub": "42",
                    "name": "Rater S",
                    "preferred_username": "lead",
                    "email": "s@example.org",
                },
            }
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answers[self.path]).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        settings.OIDC_URL = origin = f"http://127.0.0.1:{server.server_port}"
        app = {
            "provider_id": "oidc",
            "name": "Hospital",
            "client_id": "a",
            "secret": "b",
            "settings": {"server_url": origin},
        }
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield origin
        server.shutdown()


def through_provider(client):
    sent = client.post(reverse("openid_connect_login", args=["oidc"]))
    query = parse_qs(urlsplit(sent.url).query)
    return client.get(query["redirect_uri"][0], {"code": "x", "state": query["state"][0]})


def test_single_sign_on_admits_only_the_invited(project, lead, provider):
    stranger, invited, returning = Client(), Client(), Client()
    assert "No account yet" in through_provider(stranger).text
    assert not is_in(stranger)
    page = invited.get(
        reverse("join", args=[invite(project=project, roles=["rater"], site=None, note="", actor=lead)])
    )
    assert "Continue with Hospital" in page.text
    assert page["Content-Security-Policy"].endswith(f"form-action 'self' {provider}")
    for client in (invited, returning):
        through_provider(client)
        assert is_in(client)
    assert [(one.user.name, one.roles) for one in project.memberships.exclude(user=lead)] == [
        ("Rater S", ["rater"])
    ]
    assert not project.invitations.exists()
