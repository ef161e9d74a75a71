"""The path through a project, and how far each step is."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient, Region, Task, TaskState
from annotations.services.tissue.quality_list import count_flags, visible_slides
from classifier.models import Predictor
from classifier.services.outlining.checking import queue_of
from frontend.pages.abilities import Abilities, abilities
from oralsite.projects.models import Project, User
from raters.models import Study, StudyState


@dataclass(frozen=True)
class Step:
    title: str
    state: str
    done: bool
    action: str = ""
    href: str = ""
    optional: bool = False
    aside: tuple[str, str] | None = None  # a further link's text and address


def steps_of(project: Project, user: User) -> list[Step]:
    can = abilities(user, project)
    steps = [_images, _regions]
    steps += [_review] if project.review_required else []
    steps += [_models, _study, _results] if can.see_results else []
    return [step(project, user, can) for step in steps]


def _images(project: Project, user: User, can: Abilities) -> Step:
    title, images = _("Images"), Image.objects.visible_to(user).filter(project=project).count()
    if not images:
        href = reverse("upload", args=[project.pk]) if can.curate else ""
        return Step(title, _("Start with images and a sheet of diagnoses."), False, _("Upload images"), href)
    cases = Case.objects.visible_to(user).filter(project=project)
    state = _(
        "Patients: %(patients)d · Cases: %(cases)d, %(known)d with a reference · Images: %(images)d"
    ) % {
        "patients": Patient.objects.visible_to(user).filter(project=project).count(),
        "cases": cases.count(),
        "known": cases.exclude(reference="").count(),
        "images": images,
    }
    href = reverse("images", args=[project.pk])
    return Step(title, state, True, _("See the images"), href, aside=_quality(project, user))


def _quality(project: Project, user: User) -> tuple[str, str] | None:
    counts = count_flags(visible_slides(user).filter(project=project))
    text = _("Slide quality: %(any)d of %(all)d flagged") % counts
    return (text, reverse("slide-quality", args=[project.pk])) if counts["all"] else None


def _regions(project: Project, user: User, can: Abilities) -> Step:
    regions = Region.objects.visible_to(user).filter(image__project=project).present()
    drawn = regions.values("image").order_by().distinct().count()
    state = _("Optional: outline lesions or place cutouts. A model can also learn from whole images.")
    if drawn:
        state = _("Regions: %(regions)d · Images with regions: %(images)d") % {
            "regions": regions.count(),
            "images": drawn,
        }
    images = Image.objects.visible_to(user).filter(project=project)
    image = images.exclude(pk__in=regions.values("image")).first() or images.first()
    href = reverse("image", args=[image.pk]) if image and can.draw else ""
    queue = Task.objects.visible_to(user).filter(image__project=project, annotator=user)
    if can.draw and queue.unfinished().exists():
        href = reverse("queue", args=[project.pk])
    aside = _outlining(project, user, can) if image else None
    return Step(_("Regions"), state, drawn > 0, _("Draw regions"), href, optional=True, aside=aside)


def _outlining(project: Project, user: User, can: Abilities) -> tuple[str, str] | None:
    if waiting := queue_of(user, project).count():
        return _("Proposals to check: %(count)d") % {"count": waiting}, reverse(
            "proposals", args=[project.pk]
        )
    text = _("Draw on a few images, and let an outliner propose the rest")
    return (text, reverse("outliners", args=[project.pk])) if can.see_results else None


def _review(project: Project, user: User, can: Abilities) -> Step:
    tasks = Task.objects.visible_to(user).filter(image__project=project)
    regions = Region.objects.visible_to(user).filter(image__project=project).present()
    counts = {
        "approved": regions.approved().count(),
        "regions": regions.count(),
        "waiting": tasks.filter(state=TaskState.SUBMITTED).unpaused().count(),
        "left": tasks.unfinished().count(),
    }
    state = (
        _("Regions approved: %(approved)d of %(regions)d · Tasks to do: %(left)d · To review: %(waiting)d")
        % counts
    )
    done = 0 < counts["approved"] == counts["regions"] and not counts["waiting"] + counts["left"]
    action, view = (_("Review"), "review") if can.review else (_("My queue"), "queue")
    if can.manage and not counts["regions"] and not tasks.exists():
        action, view = _("Assign images"), "review-assign"
    href = reverse(view, args=[project.pk]) if can.draw else ""
    return Step(_("Review"), state, done, action, href, optional=True)


def _models(project: Project, user: User, can: Abilities) -> Step:
    title, models = _("Models"), Predictor.objects.visible_to(user).filter(project=project)
    if models.exists():
        ready = models.finished().count()
        state = _("Ready: %(ready)d of %(all)d") % {"ready": ready, "all": models.count()}
        return Step(title, state, ready > 0, _("See the models"), reverse("experiments", args=[project.pk]))
    href = reverse("experiment-new", args=[project.pk]) if can.manage else ""
    return Step(
        title, _("Train a model, and test it on patients it never saw."), False, _("Train a model"), href
    )


def _study(project: Project, user: User, can: Abilities) -> Step:
    title, studies = _("Reader study"), Study.objects.visible_to(user).filter(project=project)
    if studies.exists():
        counts = {
            "drafts": studies.filter(state=StudyState.DRAFT).count(),
            "open": studies.filter(state=StudyState.OPEN).count(),
            "closed": studies.closed().count(),
        }
        state = _("Drafts: %(drafts)d · Open: %(open)d · Closed: %(closed)d") % counts
        return Step(
            title, state, counts["closed"] > 0, _("See the studies"), reverse("studies", args=[project.pk])
        )
    href = reverse("study-new", args=[project.pk]) if can.manage else ""
    return Step(title, _("Have pathologists read the cases blind."), False, _("New study"), href)


def _results(project: Project, user: User, can: Abilities) -> Step:
    title = _("Results")
    if study := Study.objects.visible_to(user).filter(project=project).closed().first():
        return Step(title, study.name, True, _("See the results"), reverse("results", args=[study.pk]))
    return Step(title, _("Once a study is closed, its raters stand beside the models here."), False)
