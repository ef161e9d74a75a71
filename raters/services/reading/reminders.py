from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import Study, StudyRater
from raters.services.design.assigning import assign_next_round

LEAST_GAP = timedelta(hours=1)


def send_reminders(*, study: Study, link: str, actor: User | None) -> list[StudyRater]:
    """To each rater with an address who could read a case now, and was not reminded in the last hour.

    An address that the mail server refuses does not keep the others from their reminder.
    """
    if not settings.MAIL_CONFIGURED:
        raise Refusal(_("This installation cannot send mail."))
    reminded, faults = [], []
    due = study.raters.reading().exclude(user__email="").exclude(reminded_at__gt=timezone.now() - LEAST_GAP)
    for rater in due.select_related("user"):
        assign_next_round(rater)
        try:
            if _remind(rater, link):
                reminded.append(rater)
                audit.record(
                    "study.reminded", project=study.project, actor=actor, target=study, user=rater.user_id
                )
        except SMTPRecipientsRefused:
            faults.append(_("The mail server refused the address of %(name)s.") % {"name": rater})
        except OSError as error:
            faults.append(_("The mail server did not take the reminder: %(why)s.") % {"why": error})
            break
    if faults:
        raise Refusal(" ".join([*faults, reminded_in_words(reminded)] if reminded else faults))
    return reminded


def reminded_in_words(raters: list[StudyRater]) -> str:
    return _("Reminded: %(names)s.") % {"names": ", ".join(map(str, raters))}


def _remind(rater: StudyRater, link: str) -> bool:
    waiting = rater.assignments.readable().visible_to(rater.user).count()
    row = StudyRater.objects.filter(pk=rater.pk)
    # Claimed first, so that two leads who press the button together send one reminder.
    unclaimed = row.filter(reminded_at=rater.reminded_at)
    if not (rater.user and waiting and unclaimed.update(reminded_at=timezone.now())):
        return False
    values = {"study": " ".join(rater.study.name.split()), "count": waiting, "link": link}
    body = _("Cases waiting for you in “%(study)s”: %(count)d.\n\nCarry on at %(link)s\n") % values
    try:
        send_mail(_("Reminder: %(study)s") % values, body, None, [rater.user.email])
    except OSError:
        row.update(reminded_at=rater.reminded_at)
        raise
    return True
