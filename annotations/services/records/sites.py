from django.db import transaction
from django.utils.translation import gettext as _

from annotations.services.records.validation import problem_with
from annotations.sheets.text import folded
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.projects.services.projects import successor_of
from oralsite.refusal import Refusal


@transaction.atomic
def name_site(*, site: Site, name: str, actor: User | None) -> None:
    """Rename a site, or add it if it is not saved yet. Adding a retired site's name brings it back, empty."""
    name = " ".join(name.split())
    if problem := problem_with(Site, "name", name):
        raise Refusal(problem)
    project = Project.objects.select_for_update().get(pk=site.project_id)
    if name == site.name:
        return
    sites = Site.with_retired.filter(project=project).exclude(pk=site.pk).order_by("pk")
    namesakes = [other for other in sites if folded(other.name) == folded(name)]
    if any(not other.retired for other in namesakes):
        raise Refusal(_("There is already a site named “%(name)s”.") % {"name": name})
    action = "site.renamed" if site.pk else "site.added"
    if site.pk:
        sites.filter(merged_into=site.name).update(merged_into=name)
        # As if merged, so that sheets with the old name make no second site of the same patients.
        Site.objects.create(project=project, name=site.name, retired=True, merged_into=name)
    elif namesakes:
        site.pk = namesakes[-1].pk
    site.name = name
    site.save()
    audit.record(action, project=project, actor=actor, target=site, name=name)


class SiteNames:
    """Sheets go on naming a site long after it was renamed, or merged into another."""

    def __init__(self, project: Project) -> None:
        sites = Site.with_retired.filter(project=project).order_by("-retired", "pk")
        self._sites = {folded(site.name): site for site in sites}

    def current(self, name: str) -> str:
        site = self._sites.get(folded(name))
        return successor_of(site) if site and site.merged_into else name
