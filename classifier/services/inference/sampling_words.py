"""How a model samples a whole image, and how that differs from its training."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from annotations.models.regions import RegionOrigin
from classifier.models import Predictor
from classifier.models.pairing import HasOutliner
from classifier.plans.recipes import Plan, SampleKind
from classifier.plans.votes import Aggregation
from classifier.services.datasets.sampling import DRAWN, SQUARES
from classifier.services.predictors.origins import require_fit
from classifier.services.predictors.pairing import by_worst_region


def sampling_in_words(predictor: Predictor, pairing: HasOutliner) -> str:
    """`pairing` is the model's own, or that of one of its runs."""
    return " ".join(
        _with_outliner(predictor, pairing) if pairing.outliner else _alone(require_fit(predictor).plan)
    )


def _alone(plan: Plan) -> Iterator[str]:
    if plan.of_slides:
        said = _(
            "All the tissue of each slide was cut into tiles of %(size)d px, which were scored together."
        )
    elif plan.samples in SQUARES:
        said = {
            Aggregation.MEDIAN: _(
                "Each image was cut into tiles of %(size)d px, and scored by their median."
            ),
            Aggregation.MEAN: _("Each image was cut into tiles of %(size)d px, and scored by their mean."),
            Aggregation.MAX: _("Each image was cut into tiles of %(size)d px, and scored by the highest."),
        }[plan.aggregation]
    else:
        said = _("Each image was resized whole to %(size)d px.")
    yield said % {"size": plan.size}
    if plan.samples in DRAWN:
        yield _("The model learnt from regions or cutouts, so its held-out results do not apply to these.")


def _with_outliner(predictor: Predictor, pairing: HasOutliner) -> Iterator[str]:
    fit = require_fit(predictor)
    plan, origins = fit.plan, fit.samples.region_origins or {}
    labels = ", ".join(label.name for label in pairing.sampled_labels)
    yield {
        SampleKind.CUTOUTS: _(
            "The outliner “%(name)s” proposes each image's basal border, and the model scores cutouts of "
            "%(size)d px along it."
        ),
        SampleKind.PATCHES: _(
            "The outliner “%(name)s” proposes each image's regions (%(labels)s), and the model scores "
            "patches of %(size)d px inside them."
        ),
        SampleKind.REGIONS: _(
            "The outliner “%(name)s” proposes each image's regions (%(labels)s), and the model scores each, "
            "resized to %(size)d px."
        ),
    }[plan.samples] % {"name": pairing.outliner, "labels": labels, "size": plan.size}
    if plan.samples is not SampleKind.CUTOUTS and by_worst_region(predictor):
        yield _("The region with the highest score decides.")
    else:
        yield {
            Aggregation.MEDIAN: _("The image has the median of their scores."),
            Aggregation.MEAN: _("The image has the mean of their scores."),
            Aggregation.MAX: _("The image has the highest of their scores."),
        }[plan.aggregation]
    total = sum(origins.values())
    if origins.get(RegionOrigin.DRAWN, 0) == total:
        yield _(
            "The model's held-out results were on hand-drawn regions, and may not hold for proposed ones."
        )
    elif checked := total - origins.get(RegionOrigin.UNSEEN, 0):
        yield _(
            "People drew or checked %(checked)d of the %(total)d regions in the model's dataset. "
            "Nobody checks these proposals, so it may do worse on them."
        ) % {"checked": checked, "total": total}
