from django import template

from annotations.models.tissue import TISSUE_JOB
from oralsite.jobs.models import Job
from oralsite.projects.models import Project, User

register = template.Library()


@register.filter
def finding_tissue(project: Project, user: User) -> Job | None:
    return Job.objects.visible_to(user).active().filter(project=project, kind=TISSUE_JOB).first()
