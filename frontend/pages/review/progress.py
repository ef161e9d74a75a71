"""How far annotation is, by site and by person, and the tasks behind each number."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.models import Image, Task, TaskState
from annotations.models.review import PAUSED, SHOWN_STATES, Tasks
from frontend.pages.review.forms import MoveForm, TaskFilter
from frontend.pages.review.queues import review_tab, task_page
from oralsite.projects.models import Project, Site, User
from oralsite.projects.roles import REVIEW

SITE = "image__case__patient__site"


@dataclass(frozen=True)
class Row:
    """`query` picks this row's tasks in the list of tasks."""

    name: str
    query: str
    states: Counter[str]
    reviewed: bool
    unassigned: int = 0

    @property
    def cells(self) -> list[tuple[str, int]]:
        return [(state, self.states[state]) for state, _label in SHOWN_STATES]

    @property
    def total(self) -> int:
        return self.states.total() - self.states[PAUSED]

    @property
    def done(self) -> int:
        return self.states[TaskState.APPROVED] + (0 if self.reviewed else self.states[TaskState.SUBMITTED])


def progress(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, REVIEW), pk=project_id)
    visible = Task.objects.visible_to(request.user, REVIEW).filter(image__project=project)
    of_site, of_person = _states_by(visible, SITE), _states_by(visible, "annotator")
    images = Image.objects.visible_to(request.user, REVIEW).filter(case__in=project.cases.included())
    images = images.exclude(pk__in=visible.staffed().values("image"))
    unassigned = Counter(images.values_list("case__patient__site", flat=True))
    reviewed = project.review_required
    context = review_tab(request, project, "progress") | {
        "states": [label for _state, label in SHOWN_STATES],
        "sites": [
            Row(site.name, f"site={site.pk}", of_site[site.pk], reviewed, unassigned[site.pk])
            for site in Site.objects.visible_to(request.user, REVIEW).filter(project=project)
        ],
        "people": [
            Row(str(person), f"person={person.pk}", of_person[person.pk], reviewed)
            for person in User.objects.filter(pk__in=of_person).order_by("name")
        ],
    }
    return render(request, "review/progress.html", context)


def tasks(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, REVIEW), pk=project_id)
    chosen = TaskFilter(request.GET, project=project, user=request.user)
    context = review_tab(request, project, "tasks") | {
        "filter": chosen,
        "page": task_page(request, chosen.tasks.order_by("annotator__name", "annotator", "number")),
        "movable": chosen.tasks.unsubmitted().count(),
        "form": MoveForm(project=project),
    }
    return render(request, "review/tasks.html", context)


def _states_by(visible: Tasks, field: str) -> defaultdict[int, Counter[str]]:
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    rows = visible.with_pause().order_by().values_list(field, "shown_state")
    for key, state, count in rows.annotate(Count("pk")):
        counts[key][state] = count
    return counts
