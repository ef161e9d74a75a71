import unicodedata

from django.db import transaction
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import AuditEntry, Membership, Project, Site, User
from oralsite.projects.roles import Role
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal
from oralsite.steps import steps_for

MAX_NAME_LENGTH = 120
DELETED = "project.deleted"


@transaction.atomic
def create_project(*, name: str, scale: Scale, lead: User | None, synthetic: bool = False) -> Project:
    """A project made before any account exists has no lead until the first account takes it over."""
    project = Project(scale=list(scale.grades), positive=list(scale.positive), synthetic=synthetic)
    project.name = _free_name(name, project)
    project.save()
    # After a restore, the database may hand out a deleted project's id, whose audit trail is still there.
    while AuditEntry.objects.filter(project=project, action=DELETED).exists():
        project.delete()
        project.save()
    if lead:
        Membership.objects.create(project=project, user=lead, roles=[Role.LEAD])
    for step in steps_for("setup"):
        step(project)
    audit.record("project.created", project=project, actor=lead, target=project)
    return project


@transaction.atomic
def rename_project(*, project: Project, name: str, actor: User) -> None:
    former, project.name = project.name, _free_name(name, project)
    if project.name != former:
        project.save(update_fields=["name"])
        audit.record(
            "project.renamed", project=project, actor=actor, target=project, name=project.name, former=former
        )


def project_named(name: str) -> Project:
    """For the command line, whose user owns the data folder and so sees every project."""
    if project := Project.objects.filter(name__iexact=" ".join(name.split())).first():
        return project
    if not (known := ", ".join(Project.objects.values_list("name", flat=True))):
        raise Refusal(_("No project is named “%(name)s”. There are no projects yet.") % {"name": name})
    raise Refusal(_("No project is named “%(name)s”. Projects: %(known)s.") % {"name": name, "known": known})


def site_named(project: Project, name: str) -> Site:
    """The project's site of that name in any letter case, or the one that took it over. Created if new."""
    name = _checked_name(name)
    sites = Site.with_retired.filter(project=project).order_by("retired", "-pk")
    found = [site for site in sites if _comparable(site.name) == _comparable(name)]
    if not found:
        return Site.objects.get_or_create(project=project, name=name)[0]
    site = min(found, key=lambda one: (one.retired, not one.retired and one.name != name))
    if site.merged_into:
        return project.sites.get(name=successor_of(site))
    if site.retired:
        site.retired = False
        site.save(update_fields=["retired"])
    return site


def successor_of(merged: Site) -> str:
    """Refused where a pseudonym under the old name would now mean another person."""
    if merged.renamed_patients:
        raise Refusal(
            _(
                "The site %(site)s was merged into %(kept)s, and some of its patients got a new pseudonym. "
                "Check the pseudonyms, and give %(kept)s as the site."
            )
            % {"site": merged.name, "kept": merged.merged_into}
        )
    return merged.merged_into


def _free_name(name: str, project: Project) -> str:
    name = _checked_name(name)
    others = Project.objects.exclude(pk=project.pk).values_list("name", flat=True)
    if name != project.name and _comparable(name) in map(_comparable, others):
        raise Refusal(_("There is already a project named “%(name)s”.") % {"name": name})
    return name


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal(_("A name needs 1 to %(most)d characters.") % {"most": MAX_NAME_LENGTH})
    return name
