from collections.abc import Mapping
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Label, Region
from annotations.services.regions.saving import Conflict, RegionChange, save_region
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@transaction.atomic
def relabel(*, seen: Mapping[Region, int], label: Label | None, author: User) -> None:
    """Give regions a label, all or none. `seen` has the version of each that the author judged."""
    # In one order, so that two people's batches cannot wait for each other's images.
    for region in sorted(seen, key=lambda region: region.image_id):
        if region.label == label:
            continue
        change = RegionChange(uuid4(), seen[region], region.kind, region.geometry, label, region.deleted)
        try:
            save_region(image=region.image, region_id=region.pk, change=change, author=author)
        except Conflict as conflict:
            raise Refusal(_("Someone has just changed one of these. Look again, then relabel.")) from conflict
