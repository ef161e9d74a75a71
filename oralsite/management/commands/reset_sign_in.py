from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils.translation import gettext as _

from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects.models import User
from oralsite.projects.services.accounts import remove_totp, reset_path
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Let a locked-out administrator back in: drop their second step, and print a password link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--port", type=int, default=8000, help="of `oralsite start`")

    def run(self, **options: Any) -> Output:
        if (user := User.objects.filter(username__iexact=options["username"]).first()) is None:
            raise Refusal(_("There is no account “%(name)s”.") % {"name": options["username"]})
        remove_totp(user=user, actor=None)
        link = (settings.PUBLIC_URL or f"http://127.0.0.1:{options['port']}") + reset_path(
            user=user, actor=None
        )
        return Output(_("Set a new password at %(link)s") % {"link": link}, {"link": link})
