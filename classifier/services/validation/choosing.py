"""Which of the cases that were asked for can validate a model, and which samples they give."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, Image
from annotations.services.records.shared_pictures import linked_patients
from annotations.sheets.text import folded
from classifier.models import Learnt, LeftOut, Predictor, Unit, WhyOmitted
from classifier.plans.recipes import CallUnit, Plan, SampleKind
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.outliners import diagnoses_learnt, never_tested
from classifier.services.datasets.sampling import DRAWN, SQUARES, Selection, take_samples, take_stand_ins
from classifier.services.inference.runs import locked_for
from classifier.services.predictors.origins import provider_of, require_fit
from classifier.services.predictors.runnable import Runnable
from classifier.services.predictors.trained import development_patients
from classifier.services.validation.omissions import omissions_in_words
from oralsite.linking import with_linked
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal


class ChoiceNeeded(Refusal):
    """Names the field of `Wanted` that settles it. A form shows it there, and a command adds its flag."""

    def __init__(self, message: str, choice: str) -> None:
        super().__init__(message)
        self.choice = choice


@dataclass(frozen=True)
class Wanted:
    """Without sites or cases, every case of the project."""

    sites: Sequence[Site] = ()
    cases: Collection[int] | None = None
    declared: Declared = field(default_factory=Declared)
    positive: Sequence[str] = ()  # of the project's grades, where the model has other ones
    include_locked: bool = False
    whole_images: bool = False  # for a model of regions or cutouts


@dataclass(frozen=True)
class Cohort:
    """Nothing of it is saved yet."""

    selection: Selection
    omitted: dict[int, WhyOmitted]  # by the case's id

    @property
    def locked_patients(self) -> int:
        return len({one.case.patient_id for one in self.selection.samples if one.locked})


@dataclass(frozen=True)
class SiteCases:
    unseen: int  # can validate the model
    locked: int  # can too, on request
    total: int


def runnable(predictor: Predictor) -> Runnable:
    require_fit(predictor)
    provider = provider_of(predictor)
    assert isinstance(provider, Runnable)
    return provider


def needs_declaration(predictor: Predictor) -> bool:
    return runnable(predictor).trained_as() is None


def cases_coded(project: Project, codes: Iterable[str]) -> set[int]:
    """A code that several sites use names the case at each."""
    known = defaultdict(set)
    for pk, code in project.cases.values_list("pk", "code"):
        known[folded(code)].add(pk)
    wanted = [one.strip() for one in codes if one.strip()]
    if unknown := [one for one in wanted if folded(one) not in known]:
        raise Refusal(_("This project has no case “%(name)s”. Check the spelling.") % {"name": unknown[0]})
    return {pk for one in wanted for pk in known[folded(one)]}


def choose_cohort(predictor: Predictor, wanted: Wanted, *, in_a_form: bool = False) -> Cohort:
    project, fit = predictor.project, require_fit(predictor)
    cases = project.cases.all() if wanted.cases is None else project.cases.filter(pk__in=wanted.cases)
    cases = cases.filter(patient__site__in=wanted.sites) if wanted.sites else cases
    images = project.images.filter(case__in=cases, kind__in=predictor.domain["kinds"])
    locked = locked_for(predictor)
    omitted = _omitted(predictor, wanted, cases, images, frozenset() if wanted.include_locked else locked)

    plan = _plan_for(predictor, fit.plan, wanted)
    selection = Selection(plan, fit.samples.microns_per_pixel, unlabelled=True, in_a_form=in_a_form)
    take_samples(project, selection, images.exclude(case__in=list(omitted)))
    omitted |= _leave_to_outliner(predictor, selection, images.exclude(case__in=list(omitted)))
    omitted |= {one.case_id: WhyOmitted.OUTLINER for one in selection.samples if one.trains_only}
    selection.samples = [one for one in selection.samples if not one.trains_only]
    for sample in selection.samples:
        sample.locked = sample.case.patient_id in locked
    sampled = {one.case_id for one in selection.samples}
    unsampled = set(cases.values_list("pk", flat=True)) - sampled - set(omitted)
    cohort = Cohort(selection, omitted | dict.fromkeys(unsampled, WhyOmitted.NO_SAMPLE))
    if not sampled:
        raise _why_nobody(cohort, predictor)
    return cohort


def unseen_by_site(predictor: Predictor) -> dict[Site, SiteCases]:
    project = predictor.project
    images = project.images.filter(kind__in=predictor.domain["kinds"])
    omitted = _omitted(predictor, Wanted(), project.cases.all(), images, locked_for(predictor))
    cases = list(project.cases.values_list("pk", "patient__site"))
    totals = Counter(site for _case, site in cases)
    unseen = Counter(site for case, site in cases if case not in omitted)
    locked = Counter(site for case, site in cases if omitted.get(case) is WhyOmitted.LOCKED)
    return {
        site: SiteCases(unseen[site.pk], locked[site.pk], totals[site.pk])
        for site in project.sites.all()
        if totals[site.pk]
    }


def _omitted(
    predictor: Predictor,
    wanted: Wanted,
    cases: QuerySet[Case],
    images: QuerySet[Image],
    locked: frozenset[int],
) -> dict[int, WhyOmitted]:
    project, seen = predictor.project, runnable(predictor).seen()
    learnt = _learnt_from(predictor, wanted.declared)
    # An image that it learnt from may have moved to another patient since.
    holders = project.images.filter(pk__in=seen.images if seen else ()).values_list(
        "case__patient", flat=True
    )
    sharing = with_linked([*learnt, *holders, *(seen.patients if seen else ())], linked_patients(project))
    taught = never_tested(project, provider_of(predictor).datasets())
    included = set(project.cases.included().values_list("pk", flat=True))
    pictured = set(images.values_list("case", flat=True))
    omitted = {}
    for case, patient in cases.values_list("pk", "patient"):
        applies = {
            WhyOmitted.LEARNT: patient in learnt,
            WhyOmitted.OUTLINER: patient in taught,
            WhyOmitted.SHARED_PICTURE: patient in sharing,
            WhyOmitted.EXCLUDED: case not in included,
            WhyOmitted.NO_IMAGE: case not in pictured,
            WhyOmitted.LOCKED: patient in locked,
        }
        if why := next((why for why, does in applies.items() if does), None):
            omitted[case] = why
    return omitted


def _learnt_from(predictor: Predictor, declared: Declared) -> set[int]:
    """A declaration holds for later validations too, and one of a site for its later patients."""
    patients = predictor.project.patients
    if original := runnable(predictor).trained_as():
        if declared.learnt_from == Learnt.SOME:
            raise Refusal(_("oralsite knows which patients this model learnt from, so name none."))
        known = Q(pk__in=development_patients(original))
    else:
        known = Q(site__in=declared.sites) | Q(pk__in=[one.pk for one in declared.patients])
    earlier = predictor.validations.filter(learnt_from=Learnt.SOME)
    known |= Q(site__name__in=[name for one in earlier for name in one.learnt_sites])
    known |= Q(pk__in=earlier.values("learnt_patients"))
    return set(patients.filter(known).values_list("pk", flat=True))


def _leave_to_outliner(
    predictor: Predictor, selection: Selection, images: QuerySet[Image]
) -> dict[int, WhyOmitted]:
    """Cases without regions are sampled where the paired outliner proposes. Returns those that taught it."""
    # What it proposes has no grade of its own, so it cannot join regions that are judged one by one.
    by_region = predictor.unit == Unit.REGION and selection.samples
    if not predictor.outliner or selection.plan.samples not in DRAWN or by_region:
        return {}
    undrawn = images.exclude(case__in={one.case_id for one in selection.samples})
    taught = Q(case__patient__in=diagnoses_learnt(predictor.project, [predictor.outliner]))
    take_stand_ins(predictor.outliner, selection, undrawn.exclude(taught))
    return dict.fromkeys(undrawn.filter(taught).values_list("case", flat=True), WhyOmitted.OUTLINER)


def _plan_for(predictor: Predictor, plan: Plan, wanted: Wanted) -> Plan:
    if plan.samples not in DRAWN:
        return plan
    if wanted.whole_images:
        whole = SampleKind.GRID if plan.samples in SQUARES else SampleKind.IMAGES
        return plan.with_options(samples=whole, unit=CallUnit.CASE)
    if plan.labels and not (predictor.outliner or predictor.project.labels.filter(name__in=plan.labels)):
        raise ChoiceNeeded(
            _(
                "This model learnt from regions with the label “%(name)s”, which this project does not have. "
                "Draw such regions, or score whole images."
            )
            % {"name": plan.labels[0]},
            "whole_images",
        )
    return plan


def _why_nobody(cohort: Cohort, predictor: Predictor) -> Refusal:
    reasons, plan = set(cohort.omitted.values()), cohort.selection.plan
    if not reasons:
        return Refusal(_("No case fits that choice. Choose another site, or other cases."))
    if WhyOmitted.NO_SAMPLE in reasons and plan.samples in DRAWN and not predictor.outliner:
        return ChoiceNeeded(
            _(
                "This model learnt from regions or cutouts, and these cases have none that it can use. "
                "Draw some, and approve them if the project asks for that. Or pair the model with an "
                "outliner. Or score whole images, which are unlike the samples that it learnt from."
            ),
            "whole_images",
        )
    left_out = cohort.selection.left_out
    if left_out[LeftOut.NO_SCALE] or left_out[LeftOut.COARSE]:
        return Refusal(
            _(
                "This model reads its samples at %(microns)g microns per pixel. These images have no scale, "
                "or a much coarser one. Check their microns per pixel."
            )
            % {"microns": plan.microns}
        )
    if WhyOmitted.LOCKED in reasons:
        return ChoiceNeeded(
            _("The patients who could be scored are locked. Including them is logged as a look at them."),
            "include_locked",
        )
    counts = omissions_in_words(Counter(cohort.omitted.values()))
    return Refusal(" ".join([_("None of these cases can validate this model."), *counts]))
