"""The outliners' share of the workspace: a proposal that waits on this image, or a way to ask for one."""

from typing import Any

from annotations.models import Image
from classifier.models import Outliner
from classifier.services.outlining.checking import queue_of
from classifier.services.outlining.proposing import in_need
from oralsite.projects.models import User
from oralsite.projects.roles import CURATE


def outlining_context(user: User, image: Image) -> dict[str, Any]:
    if waiting := queue_of(user, image.project).filter(image=image).first():
        return {"waiting_proposal": waiting}
    outliners = Outliner.objects.visible_to(user, CURATE).filter(project=image.project).taught().newest()
    return {
        "outliners": [one for one in outliners if in_need(one, Image.objects.filter(pk=image.pk)).exists()]
    }
