from django.utils.translation import gettext as _

from oralsite.refusal import Refusal
from raters.models import Study


def lock(study: Study) -> None:
    """Reload the study, and keep its state from changing until the transaction ends."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())


def require_open(study: Study) -> None:
    lock(study)
    if not study.is_open:
        raise Refusal(_("This study is not open."))


def require_opened(study: Study) -> None:
    lock(study)
    if study.is_draft:
        raise Refusal(_("Open the study first."))
