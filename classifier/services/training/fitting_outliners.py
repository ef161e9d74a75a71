"""Which outliners can sample new images as a model's own were sampled."""

from collections.abc import Collection
from typing import Any

from django.utils.translation import gettext as _

from annotations.models import RegionKind
from classifier.models import Dataset, Outliner
from classifier.plans.recipes import SampleKind
from classifier.services.datasets.sampling import DRAWN
from classifier.services.training.final_fit import labels_in
from oralsite.refusal import Refusal


def labels_to_sample(
    outliner: Outliner, kinds: Collection[str], samples: str, learnt: Collection[str]
) -> list[int]:
    """Their places among its labels, or a refusal. `learnt` names the model's own; empty where unknown."""
    values = {"name": outliner, "labels": ", ".join(learnt)}
    if (shape := DRAWN.get(SampleKind(samples))) is None:
        raise Refusal(_("This model learnt from tiles, whole images or slides, so it needs no outliner."))
    if outliner.kind not in kinds:
        raise Refusal(
            _("The outliner “%(name)s” learnt from another kind of image than this model.") % values
        )
    if shape == RegionKind.CUTOUT:
        if not outliner.gives_border:
            said = _(
                "The outliner “%(name)s” gives no basal border. Teach one epithelium and connective tissue."
            )
            raise Refusal(said % values)
        return []
    names = {name.casefold() for name in learnt}
    if places := [place for place, label in enumerate(outliner.labels) if label.name.casefold() in names]:
        return places
    # On a photograph, whatever it outlines is the lesion.
    if not outliner.settings.histology or not any(names):
        return list(range(len(outliner.labels)))
    said = _("The outliner “%(name)s” gives none of the labels that this model learnt from: %(labels)s.")
    raise Refusal(said % values)


def default_pairing(dataset: Dataset) -> dict[str, Any]:
    """With the newest outliner behind its regions that fits. Empty without one."""
    for outliner in Outliner.objects.filter(dataset_links__dataset=dataset).order_by("-pk"):
        try:
            places = labels_to_sample(outliner, dataset.domain["kinds"], dataset.kind, labels_in(dataset))
        except Refusal:
            continue
        return {"outliner": outliner, "outliner_labels": places}
    return {}
