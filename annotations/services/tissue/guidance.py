"""Where people, and not the rule alone, decided what is tissue."""

from django.db.models import Q

from annotations.models import TissueCorrection
from oralsite.projects.models import Project


def guided_tissue(project: Project) -> dict[int, bool]:
    """For each corrected or limited image's id, whether knowing the reference could have guided that."""
    corrections = TissueCorrection.objects.filter(image__project=project)
    unblinded = Q(drawn_unblinded=True)
    # A lifted limit sets its slide apart only while others keep theirs.
    if corrections.newest().filter(limit__isnull=False).exists():
        unblinded |= Q(limit_unblinded=True)
    guided = dict.fromkeys(corrections.in_force().values_list("image", flat=True), False)
    return guided | dict.fromkeys(
        corrections.newest().filter(unblinded).values_list("image", flat=True), True
    )
