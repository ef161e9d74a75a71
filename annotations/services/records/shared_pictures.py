"""Which patients share a picture. Every split and lock takes them as one."""

from collections.abc import Mapping

from annotations.services.records.finding_copies import compare_stored_pairs
from oralsite.linking import joined
from oralsite.projects.models import Project


def linked_patients(project: Project) -> list[frozenset[int]]:
    """As the records are now. Excluding a copy's case says that it was misfiled, so it links nobody."""
    compare_stored_pairs(project)
    if not project.duplicate_pairs.copies().exists():
        return []
    included = project.images.filter(case__exclusion_reason="")
    return sharing_pictures(project, dict(included.values_list("pk", "case__patient")))


def sharing_pictures(project: Project, patient_of: Mapping[int, int]) -> list[frozenset[int]]:
    """The groups of patients that these images link. `patient_of` goes by the image's id."""
    pictures = joined(project.duplicate_pairs.copies().values_list("first", "second"))
    return joined([patient_of[image] for image in copies if image in patient_of] for copies in pictures)
