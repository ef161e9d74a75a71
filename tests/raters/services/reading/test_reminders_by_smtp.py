"""Reminders through a real mail server on this machine."""

from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.urls import reverse

from oralsite.projects.models import User
from raters.models import Study
from tests.processes import free_port
from tests.raters.studies import H, S, add_cases, add_study, finish_round

NAME = "Displasia epitelial: lesões da língua, 2.ª revisão"


class MailServer:
    def __init__(self):
        self.port, self.received, self.unknown, self.verdict = free_port(), [], set(), "250 OK"
        self.controller = None

    def start(self):
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost")
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.verdict.startswith("250"):
            self.received.append(
                (envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default))
            )
        return self.verdict

    @property
    def recipients(self):
        return [address for addresses, _ in self.received for address in addresses]


@pytest.fixture
def mail(settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.MAIL_CONFIGURED = "127.0.0.1", server.port, True
    server.start()
    yield server
    server.stop()


@pytest.fixture
def study(project, rater, other):
    for user in (rater, other):
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@example.org")
    add_cases(project, H, S)
    study = add_study(project, rater, other)
    Study.objects.update(name=NAME)
    return study


@pytest.fixture
def remind(study, lead, as_user):
    def press_the_button():
        page = as_user(lead).post(reverse("study-remind", args=[study.pk]), follow=True)
        return " ".join(map(str, page.context["messages"]))

    return press_the_button


def test_a_reminder_arrives_with_its_accents_and_no_case(mail, study, other, remind):
    finish_round(study, other)
    assert remind() == "Reminded: Rater A."
    [(recipients, message)] = mail.received
    assert (recipients, message["Subject"].strip()) == (["rater-a@example.org"], f"Reminder: {NAME}")
    assert message.get_content().splitlines() == [
        f"Cases waiting for you in “{NAME}”: 2.",
        "",
        "Carry on at http://testserver/reading/",
    ]


def test_a_rater_gets_one_reminder_an_hour(mail, remind, clock):
    counts = []
    for minutes in (0, 59, 2):
        clock.advance(minutes=minutes)
        remind()
        counts.append(len(mail.received))
    assert counts == [2, 2, 4]


def test_a_refused_address_is_named_and_the_others_are_still_reminded(mail, remind):
    mail.unknown = {"rater-a@example.org"}
    assert remind() == "The mail server refused the address of Rater A. Reminded: Rater B."
    mail.unknown = set()
    assert remind() == "Reminded: Rater A."
    assert mail.recipients == ["rater-b@example.org", "rater-a@example.org"]


@pytest.mark.parametrize("fault", ["stopped", "refusing"])
def test_a_reminder_that_did_not_go_is_reported_and_can_be_sent_at_once(mail, project, remind, fault):
    mail.verdict = "451 Try again later"
    if fault == "stopped":
        mail.stop()
    assert remind().startswith("The mail server did not take the reminder")
    assert not project.audit_entries.filter(action="study.reminded").exists()
    mail.verdict = "250 OK"
    if fault == "stopped":
        mail.start()
    assert remind() == "Reminded: Rater A, Rater B."
    assert mail.recipients == ["rater-a@example.org", "rater-b@example.org"]
