"""Answer a box or clicks with an outline: by SAM where the view is prepared, and until then by GrabCut."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext as _

from annotations.geometry.repair import Outline
from annotations.imaging.clicks import Click, marked_corners
from annotations.imaging.grabcut import find_outline, guess_box
from annotations.models import Image
from annotations.storage import picture_of
from classifier.engine.assist.windows import view_around, view_of
from classifier.services.assist.prepared import open_window, window_serving
from classifier.services.assist.preparing import Preparation, State, prepare
from oralsite.projects.models import User
from oralsite.refusal import Refusal

MAX_CLICKS = 50


class Method(StrEnum):
    SAM = "sam"
    GRABCUT = "grabcut"


@dataclass(frozen=True)
class AssistedOutline:
    outline: Outline
    method: Method
    preparation: Preparation


def prepare_view(*, image: Image, view: Sequence[float] | None, actor: User) -> Preparation:
    """`view` is two opposite corners. Once it is ready, it is read here, so that no click waits for that."""
    shown = view_of(view or (0, 0, image.width, image.height), image.width, image.height)
    if (window := window_serving(image, shown)) and open_window(image, window):
        return Preparation(State.READY)
    return prepare(image=image, view=shown, actor=actor)


def assisted_outline(
    *,
    image: Image,
    box: Sequence[float] | None,
    clicks: Sequence[Click],
    view: Sequence[float] | None,
    actor: User,
) -> AssistedOutline:
    """`box` and `view` are two opposite corners each. A view that is not prepared is queued."""
    if len(clicks) > MAX_CLICKS:
        raise Refusal(_("At most %(most)d clicks count. Take some back.") % {"most": MAX_CLICKS})
    frame = image.width, image.height
    clicks = [click for click in clicks if 0 <= click.x < image.width and 0 <= click.y < image.height]
    marked = marked_corners(box, clicks, *frame).ravel().tolist()
    # A click on a pixel's edge lies in the pixel after it.
    marked += [place + 0.01 for click in clicks if click.inside for place in (click.x, click.y)]
    shown = view_of([*marked, *(view or ())], *frame)
    if not view:
        shown = view_around(shown, *frame, boxed=bool(box))
    if (window := window_serving(image, shown)) and (prepared := open_window(image, window)):
        if not (outline := prepared.outline(box, clicks)):
            raise Refusal(_("No outline was found here. Click another spot, or drag a box around the area."))
        return AssistedOutline(outline, Method.SAM, Preparation(State.READY))
    preparation, picture = prepare(image=image, view=shown, actor=actor), picture_of(image)
    outline = find_outline(picture, box or guess_box(picture, shown, clicks), clicks)
    return AssistedOutline(outline, Method.GRABCUT, preparation)
