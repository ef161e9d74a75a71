"""Freeze a cohort, and queue a model on it."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.sheets.text import folded
from classifier.models import Dataset, OmittedCase, Predictor, Unit, Validation, WhyOmitted
from classifier.services.datasets.declarations import record_declaration
from classifier.services.datasets.freezing import freeze
from classifier.services.datasets.sampling import DRAWN
from classifier.services.predictors.pairing import by_worst_region
from classifier.services.validation.choosing import Cohort, Wanted, choose_cohort, needs_declaration
from classifier.services.validation.sides import sides_of
from oralsite.jobs.models import Job
from oralsite.jobs.services import cancel, enqueue, enqueue_part, resume
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal

NAME_LENGTH = Validation._meta.get_field("name").max_length or 0


def start_validation(
    *,
    predictor: Predictor,
    wanted: Wanted,
    name: str = "",
    actor: User | None,
    in_a_form: bool = False,
    parent: Job | None = None,
    share: float = 1,
) -> Validation:
    """The same request on the same data gives the validation that there is, and so no second look.

    With a `parent`, it is that `share` of a larger job.
    """
    cohort = choose_cohort(predictor, wanted, in_a_form=in_a_form)
    samples = cohort.selection.samples
    sides = sides_of(
        predictor, {one.label for one in samples} | {one.reference for one in samples}, wanted.positive
    )
    with transaction.atomic():
        # Two requests at once take turns, so that the second finds the first one's.
        Predictor.objects.select_for_update().get(pk=predictor.pk)
        with transaction.atomic():
            validation = _create(predictor, wanted, cohort, sides, name, actor)
            same = _earlier_like(validation)
            transaction.set_rollback(same is not None)
        if same:
            if not (same.is_finished or same.is_active):
                resume_validation(validation=same, actor=actor)
            return same
        validation.job = (
            enqueue_part("validate", parent=parent, share=share)
            if parent
            else enqueue("validate", project=predictor.project, actor=actor)
        )
        validation.save(update_fields=["job"])
        if validation.locked_patients:
            look = {"kind": "validation", "threshold": validation.threshold}
            audit.record("locked.looked_at", project=predictor.project, actor=actor, target=predictor, **look)
        facts = {"model": predictor.pk, "cases": validation.dataset.cohort.count()}
        facts |= {"left_out": len(cohort.omitted), "locked_patients": validation.locked_patients}
        declared = {"learnt_from": validation.learnt_from} if validation.learnt_from else {}
        audit.record(
            "validation.started",
            project=predictor.project,
            actor=actor,
            target=validation,
            **facts,
            **declared,
        )
    return validation


@transaction.atomic
def resume_validation(*, validation: Validation, actor: User | None) -> None:
    """Go on from the samples that were scored."""
    project = validation.predictor.project
    if validation.job:
        resume(validation.job)
    elif validation.is_finished:
        raise Refusal(_("Only work that failed or was cancelled can be resumed."))
    else:
        # An archive holds no unfinished job.
        validation.job = enqueue("validate", project=project, actor=actor)
        validation.save(update_fields=["job"])
    audit.record("validation.resumed", project=project, actor=actor, target=validation)


def cancel_validation(*, validation: Validation, actor: User | None) -> None:
    if validation.job and validation.is_active:
        cancel(validation.job)
        audit.record(
            "validation.cancelled", project=validation.predictor.project, actor=actor, target=validation
        )


def _create(
    predictor: Predictor,
    wanted: Wanted,
    cohort: Cohort,
    sides: dict[str, bool],
    name: str,
    actor: User | None,
) -> Validation:
    validation = predictor.validations.create(
        name=free_cohort_name(
            predictor.validations.values_list("name", flat=True),
            " ".join(name.split()) or _default_name(wanted, cohort),
        ),
        dataset=_freeze(predictor, cohort, sides),
        threshold=predictor.operating_point().threshold,
        locked_patients=cohort.locked_patients,
        created_by=actor,
        **(predictor.pairing if cohort.selection.placing else {}),
    )
    if needs_declaration(predictor):
        record_declaration(validation, wanted.declared, predictor.project)
    OmittedCase.objects.bulk_create(
        (
            OmittedCase(validation=validation, case_id=case, reason=why)
            for case, why in cohort.omitted.items()
        ),
        batch_size=1000,
    )
    return validation


def _freeze(predictor: Predictor, cohort: Cohort, sides: dict[str, bool]) -> Dataset:
    """The model decides how samples add up to a call. The cohort's own labels have no say in that."""
    dataset, drawn = freeze(predictor.project, cohort.selection), cohort.selection.plan.samples in DRAWN
    of_regions = drawn and not cohort.selection.placing
    dataset.unit = Unit.CASE if predictor.unit == Unit.REGION and not of_regions else predictor.unit
    dataset.graded_regions = drawn and by_worst_region(predictor)
    dataset.scale, dataset.positive = list(sides), [grade for grade, positive in sides.items() if positive]
    spelt = {folded(grade): grade for grade in sides}
    dataset.grades = [spelt.get(folded(grade), grade) for grade in predictor.grades]
    dataset.save()
    return dataset


def _earlier_like(validation: Validation) -> Validation | None:
    dataset = validation.dataset
    alike = validation.predictor.validations.exclude(pk=validation.pk).filter(
        dataset__sha256=dataset.sha256,
        dataset__erased_patients=0,
        threshold=validation.threshold,
        learnt_from=validation.learnt_from,
    )

    def facts(one: Validation) -> tuple[object, ...]:
        learnt = set(one.learnt_patients.values_list("pk", flat=True))
        beforehand = one.omitted.exclude(reason=WhyOmitted.NOTHING_FOUND)
        return one.dataset.positive, one.pairing, learnt, set(beforehand.values_list("case", "reason"))

    return next((one for one in alike if facts(one) == facts(validation)), None)


def _default_name(wanted: Wanted, cohort: Cohort) -> str:
    if wanted.cases is not None:
        return _("Chosen cases")
    return ", ".join(sorted({one.site.name for one in cohort.selection.samples}))


def free_cohort_name(others: Iterable[str], wanted: str) -> str:
    taken, name, number = set(others), wanted[:NAME_LENGTH], 1
    while name in taken:
        number += 1
        ending = f" ({number})"
        name = wanted[: NAME_LENGTH - len(ending)] + ending
    return name
