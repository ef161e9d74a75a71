"""Delete an outliner, with all its rounds and the proposals that wait."""

from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import RestrictedError
from django.utils.translation import gettext as _

from annotations.models import Region
from classifier.models import Outliner
from classifier.services.outlining.proposing import jobs_of
from oralsite.jobs.models import Job
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@transaction.atomic
def delete_outliner(*, outliner: Outliner, actor: User | None) -> None:
    rounds = outliner.rounds
    if rounds.filter(job__status__in=Job.ACTIVE).exists() or jobs_of(outliner).active().exists():
        raise Refusal(_("This outliner is at work. Wait for it, or cancel that first."))
    # Deleted regions too, since they can be restored.
    if Region.objects.filter(proposals__outliner__in=rounds).exists():
        raise Refusal(_("Regions came from this outliner. It stays, so that their source is known."))
    files = list(rounds.taught().values_list("weights", flat=True))
    audit.record("outliner.deleted", project=outliner.project, actor=actor, target=outliner)
    try:
        rounds.delete()
    except RestrictedError as error:
        raise Refusal(_("A model, a run or a validation uses this outliner, so it stays.")) from error
    for name in files:
        transaction.on_commit(partial(default_storage.delete, name))
