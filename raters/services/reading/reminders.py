from datetime import timedelta
from smtplib import SMTPException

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
    """To each rater with an address who could read a case now, and was not reminded in the last hour."""
    if not settings.MAIL_CONFIGURED:
        raise Refusal(_("This installation cannot send mail."))
    reminded = []
    due = study.raters.reading().exclude(user__email="").exclude(reminded_at__gt=timezone.now() - LEAST_GAP)
    for rater in due.select_related("user"):
        assign_next_round(rater)
        if rater.user and (waiting := rater.assignments.readable().visible_to(rater.user).count()):
            values = {"study": " ".join(study.name.split()), "count": waiting, "link": link}
            body = _("Cases waiting for you in “%(study)s”: %(count)d.\n\nCarry on at %(link)s\n") % values
            try:
                send_mail(_("Reminder: %(study)s") % values, body, None, [rater.user.email])
            except (SMTPException, OSError) as error:
                raise Refusal(
                    _("The mail server did not take the reminder: %(why)s") % {"why": error}
                ) from error
            study.raters.filter(pk=rater.pk).update(reminded_at=timezone.now())
            audit.record(
                "study.reminded", project=study.project, actor=actor, target=study, user=rater.user_id
            )
            reminded.append(rater)
    return reminded
