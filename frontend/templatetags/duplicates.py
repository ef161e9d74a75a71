from django import template

from annotations.services.records.duplicates import open_pairs
from oralsite.projects.models import Project, User

register = template.Library()


@register.simple_tag
def count_open_pairs(project: Project, user: User) -> int:
    return open_pairs(project, user).count()
