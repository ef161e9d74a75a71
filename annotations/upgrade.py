"""What an upgrade leaves to do that needs the pictures, which a migration cannot read."""

from annotations.models import DuplicatePair
from oralsite.projects.models import Project


def compare_pairs() -> None:
    for project in Project.objects.filter(
        pk__in=DuplicatePair.objects.filter(is_copy=None).values("project")
    ):
        # Here, so that a command with nothing to compare starts without the imaging libraries.
        from annotations.services.records.finding_copies import compare_stored_pairs

        compare_stored_pairs(project)
