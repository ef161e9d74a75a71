"""The demo's review: Annotator A's work is approved, and Annotator B has tasks in every other state."""

from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _
from shapely.affinity import translate

from annotations.geometry.repair import from_geojson, to_geojson
from annotations.models import Image, Region, Task
from annotations.services.regions import review
from annotations.services.regions.comments import add_comment
from annotations.services.regions.saving import RegionChange, save_region
from annotations.services.regions.tasks import assign
from oralsite.demo import HISTOLOGY, demo_lead
from oralsite.progress import Progress
from oralsite.projects.models import Project, User

SUBMITTED, RETURNED, TO_DO = 3, 2, 3
SHIFT = 14


@transaction.atomic
def add_demo_review(project: Project, progress: Progress) -> None:
    if Task.objects.filter(image__project=project).exists():
        return
    lead, images = demo_lead(), project.images.all()
    first, second = (User.objects.get(username=name) for name in ("demo-annotator", "demo-annotator-b"))
    review.set_review_rules(
        project=project,
        review_required=True,
        hide_annotators=True,
        hide_diagnosis=project.name == HISTOLOGY,
        actor=lead,
    )
    assign(project=project, images=images, annotators=[first], each_to=1, actor=lead)
    for image in images:
        seen = dict(image.regions.values_list("pk", "version"))
        review.approve(task=review.submit(image=image, annotator=first), seen=seen, reviewer=lead)

    twice = list(images[: SUBMITTED + RETURNED + TO_DO])
    chosen = images.filter(pk__in=[image.pk for image in twice])
    assign(project=project, images=chosen, annotators=[first, second], each_to=2, actor=lead)
    for place, image in enumerate(twice[: SUBMITTED + RETURNED]):
        regions = _draw_again(image, second)
        task = review.submit(image=image, annotator=second)
        if place >= SUBMITTED:
            text = _("This lies too far down. Please move it up.")
            add_comment(region=regions[0], text=text, author=lead)
            review.send_back(task=task, note="", reviewer=lead)


def _draw_again(image: Image, author: User) -> list[Region]:
    drawn = []
    for region in list(image.regions.present()):
        outline = to_geojson(translate(from_geojson(region.geometry), SHIFT, SHIFT))
        change = RegionChange(uuid4(), 0, region.kind, outline, region.label)
        drawn.append(save_region(image=image, region_id=uuid4(), change=change, author=author))
    return drawn
