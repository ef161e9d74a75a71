"""Start teaching an outliner, for the first time or again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import ImageKind, Label
from annotations.services.regions.labels import label_named
from classifier.models import Outliner, OutlinerLabel
from classifier.models.outliners import MAX_NAME_LENGTH, NotTaught
from classifier.plans.outlining import MAX_LABELS, MAX_MICRONS, MIN_MICRONS, Settings
from classifier.services.outlining.label_meanings import are_neutral
from classifier.services.outlining.lessons import Supply, polygons_of, supply_for
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

LEAST_IMAGES = 2


@dataclass(frozen=True)
class Request:
    """What is left empty follows from the labels and their images."""

    labels: Sequence[Label]
    name: str = ""
    kind: str = ""
    background: bool | None = None
    neutral: bool | None = None
    microns: float | None = None


def labels_named(project: Project, names: Sequence[str]) -> list[Label]:
    labels = []
    for name in names:
        if not (label := label_named(project, " ".join(name.split()))):
            known = ", ".join(project.labels.values_list("name", flat=True))
            text = _("This project has no label “%(name)s”. Choose from: %(names)s.")
            raise Refusal(text % {"name": name.strip(), "names": known})
        labels.append(label)
    return labels


def outliner_named(project: Project, wanted: str) -> Outliner:
    """By its number, or the newest round of that name."""
    taught = list(project.outliners.taught())
    for matches in (lambda one: str(one.pk) == wanted, lambda one: one.name.casefold() == wanted.casefold()):
        if found := next(filter(matches, taught), None):
            return found
    if not taught:
        raise Refusal(_("This project has no outliner yet. Teach one first."))
    known = ", ".join(f"{one.pk} ({one})" for one in taught)
    text = _("This project has no outliner “%(name)s”. Choose from: %(names)s.")
    raise Refusal(text % {"name": wanted, "names": known})


@transaction.atomic
def start_teaching(*, project: Project, request: Request, actor: User | None) -> Outliner:
    labels = list(request.labels)
    if not 0 < len(labels) <= MAX_LABELS or len(set(labels)) < len(labels):
        raise Refusal(_("Choose from 1 to %(most)d different labels.") % {"most": MAX_LABELS})
    if any(label.project_id != project.pk for label in labels):
        raise Refusal(_("That label belongs to another project."))
    if request.neutral and (graded := next((label for label in labels if label.grade), None)):
        text = _("“%(label)s” stands for the diagnosis “%(grade)s”, so it does say something of it.")
        raise Refusal(text % {"label": graded, "grade": graded.grade})
    neutral = are_neutral(labels) if request.neutral is None else request.neutral
    _take_turn(project)
    name = free_name(project, request.name or ", ".join(label.name for label in labels))
    outliner = Outliner(project=project, name=name, neutral=neutral)
    return _queue(outliner, labels, _settings(request), actor)


@transaction.atomic
def teach_again(*, outliner: Outliner, actor: User | None) -> Outliner:
    """From the outlines as they are now. The proposals that still wait are then made anew."""
    if outliner.loaded:
        raise Refusal(_("This outliner came in a model file, without its images. Teach a new one instead."))
    _take_turn(outliner.project)
    if outliner.rounds.filter(job__status__in=Job.ACTIVE).exists():
        raise Refusal(_("This outliner is being taught already. Wait for that to finish."))
    taught = outliner.rounds.taught().first()
    outliner_labels, failed = outliner.labels, outliner.rounds.filter(weights="")
    again = Outliner(
        project=outliner.project,
        name=outliner.name,
        round=taught.round + 1 if taught else 1,
        neutral=outliner.neutral,
    )
    failed.delete()
    return _queue(again, outliner_labels, outliner.settings, actor)


def require_enough(supply: Supply) -> None:
    if len(supply.images) >= LEAST_IMAGES:
        return
    text = _(
        "An outliner needs at least %(least)d images with polygons of these labels. Usable now: %(count)d."
    )
    reasons = [f"{NotTaught(why).label}: {total}." for why, total in supply.left_out.items()]
    raise Refusal(" ".join([text % {"least": LEAST_IMAGES, "count": len(supply.images)}, *reasons]))


def free_name(project: Project, wanted: str) -> str:
    stem = " ".join(wanted.split())[: MAX_NAME_LENGTH - len(" (999)")].rstrip()
    taken = {name.casefold() for name in project.outliners.values_list("name", flat=True)}
    names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _settings(request: Request) -> Settings:
    outlined = polygons_of(request.labels).present().values_list("image", "image__kind").order_by().distinct()
    kinds = Counter(kind for _image, kind in outlined)
    histology = (request.kind or max(ImageKind.values, key=kinds.__getitem__)) == ImageKind.HISTOLOGY
    alone = len(request.labels) == 1
    if alone and request.background is False:
        raise Refusal(_("With one label, the undrawn parts must count as background: nothing else does."))
    if request.microns is not None and not (histology and MIN_MICRONS <= request.microns <= MAX_MICRONS):
        text = _("A scale is for histology, and runs from %(least)s to %(most)s µm per pixel.")
        raise Refusal(text % {"least": MIN_MICRONS, "most": MAX_MICRONS})
    background = alone or not histology if request.background is None else request.background
    return Settings(len(request.labels), histology, background, request.microns)


def _queue(outliner: Outliner, labels: list[Label], settings: Settings, actor: User | None) -> Outliner:
    outliner.stored_settings, outliner.created_by = settings.as_json(), actor
    supply = supply_for(outliner.project, labels, outliner.kind, background=settings.background)
    require_enough(supply)
    for label in labels:
        if not polygons_of([label]).present().filter(image__in=list(supply.images)).exists():
            raise Refusal(
                _("No usable image has a polygon of “%(label)s”. Draw one first.") % {"label": label}
            )
    outliner.job = enqueue("teach", project=outliner.project, actor=actor)
    outliner.save()
    for label in labels:
        OutlinerLabel.objects.create(outliner=outliner, label=label)
    audit.record("outliner.taught", project=outliner.project, actor=actor, target=outliner)
    return outliner


def _take_turn(project: Project) -> None:
    """So that two people cannot take one name or round at once."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
