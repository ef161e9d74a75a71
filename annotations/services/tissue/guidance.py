"""Where people, and not the rule alone, decided what is tissue."""

from annotations.models import TissueCorrection
from oralsite.projects.models import Project


def guided_tissue(project: Project) -> dict[int, bool]:
    """For each corrected or limited image's id, whether knowing the reference could have guided that."""
    corrections = TissueCorrection.objects.in_force().filter(image__project=project)
    marks = corrections.values_list("image", "drawn_unblinded", "limit_unblinded")
    return {image: drawn or limit for image, drawn, limit in marks}
