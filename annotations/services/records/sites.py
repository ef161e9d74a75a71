from django.db import transaction
from django.utils.translation import gettext as _

from annotations.services.records.validation import problem_with
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.refusal import Refusal


@transaction.atomic
def name_site(*, site: Site, name: str, actor: User | None) -> None:
    """Rename a site, or add it if it is not saved yet."""
    name = " ".join(name.split())
    if problem := problem_with(Site, "name", name):
        raise Refusal(problem)
    project = Project.objects.select_for_update().get(pk=site.project_id)
    if any(other != site and other.name.casefold() == name.casefold() for other in project.sites.all()):
        raise Refusal(_("There is already a site named “%(name)s”.") % {"name": name})
    action = "site.renamed" if site.pk else "site.added"
    site.name = name
    site.save()
    audit.record(action, project=project, actor=actor, target=site, name=name)
