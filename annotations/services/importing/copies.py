"""What it means when an import brings a file that the project already holds."""

from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from annotations.models import Image
from annotations.services.importing.entry import Entry
from annotations.sheets.file_names import same_file, stem
from oralsite.refusal import Refusal


def known_image(entry: Entry, copies: Sequence[Image], planned: Collection[str]) -> Image | None:
    """The copy that `entry` speaks of. `planned` names all images of this import.

    None where the entry files the picture under another patient or diagnosis. Either record may be the
    wrong one, so both are kept, and a curator is shown the pair.
    """
    unclaimed = [image for image in copies if image.name == entry.file or image.name not in planned]
    for image in sorted(unclaimed, key=lambda image: (image.name != entry.file, not _agrees(entry, image))):
        if same_file(image.name, entry.file) or _agrees(entry, image) or _came_without_sheet(image):
            return image
    if twin := next((image for image in copies if _agrees(entry, image)), None):
        raise Refusal(
            _("It is identical to %(file)s, which is kept in case %(case)s.")
            % {"file": twin.name, "case": twin.case}
        )
    return None


def _agrees(entry: Entry, image: Image) -> bool:
    if entry.row is None:
        return True
    patient, reference = image.case.patient, image.case.reference
    same_site = entry.site.casefold() in ("", patient.site.name.casefold())
    same_diagnosis = not reference or entry.diagnosis in ("", reference)
    return same_site and same_diagnosis and entry.patient == patient.pseudonym


def _came_without_sheet(image: Image) -> bool:
    case = image.case
    return not case.reference and case.patient.pseudonym == case.code == stem(image.name)
