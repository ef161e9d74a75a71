"""What an upgrade leaves to do that needs the pictures, which a migration cannot read."""

from django.db.models import Q

from annotations.models import DuplicatePair, Fingerprint
from oralsite.projects.models import Project


def compare_pairs() -> None:
    waiting = DuplicatePair.objects.filter(is_copy=None).values("project")
    outdated = Fingerprint.objects.outdated().values("image__project")
    for project in Project.objects.filter(Q(pk__in=waiting) | Q(pk__in=outdated)):
        # Here, so that a command with nothing to compare starts without the imaging libraries.
        from annotations.services.records.finding_copies import compare_stored_pairs

        compare_stored_pairs(project)
