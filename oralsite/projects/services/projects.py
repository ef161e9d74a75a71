from django.db import transaction
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import Membership, Project, Site, User
from oralsite.projects.roles import Role
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal
from oralsite.steps import steps_for

MAX_NAME_LENGTH = 120


@transaction.atomic
def create_project(*, name: str, scale: Scale, lead: User | None, synthetic: bool = False) -> Project:
    """A project made before any account exists has no lead until the first account takes it over."""
    name = _checked_name(name)
    if Project.objects.filter(name__iexact=name).exists():
        raise Refusal(_("There is already a project named “%(name)s”.") % {"name": name})
    project = Project.objects.create(
        name=name, scale=list(scale.grades), positive=list(scale.positive), synthetic=synthetic
    )
    if lead:
        Membership.objects.create(project=project, user=lead, roles=[Role.LEAD])
    for step in steps_for("setup"):
        step(project)
    audit.record("project.created", project=project, actor=lead, target=project)
    return project


def project_named(name: str) -> Project:
    """For the command line, whose user owns the data folder and so sees every project."""
    if project := Project.objects.filter(name__iexact=" ".join(name.split())).first():
        return project
    if not (known := ", ".join(Project.objects.values_list("name", flat=True))):
        raise Refusal(_("No project is named “%(name)s”. There are no projects yet.") % {"name": name})
    raise Refusal(_("No project is named “%(name)s”. Projects: %(known)s.") % {"name": name, "known": known})


def site_named(project: Project, name: str) -> Site:
    """The project's site of that name in any letter case, created if it is new."""
    name = _checked_name(name)
    for site in project.sites.all():
        if site.name.casefold() == name.casefold():
            return site
    return Site.objects.get_or_create(project=project, name=name)[0]


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal(_("A name needs 1 to %(most)d characters.") % {"most": MAX_NAME_LENGTH})
    return name
