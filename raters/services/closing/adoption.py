"""Making a consensus the cases' reference, and remembering whose work that reference is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Case, ReferenceRevision
from annotations.services.records.references import set_reference
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import Adoption, Consensus, ConsensusGrade, Ruling, Study, StudyCase, StudyRater, StudyUnit
from raters.services.closing.consensus_basis import votes_in


@dataclass(frozen=True)
class NewReference:
    grade: ConsensusGrade
    case: Case
    old: str
    new: str


@dataclass(frozen=True)
class AdoptionPreview:
    references: list[NewReference]

    @property
    def changes(self) -> list[NewReference]:
        return [one for one in self.references if one.old != one.new]

    @property
    def fingerprint(self) -> str:
        """It differs as soon as adopting would do anything else."""
        stated = [(one.case.pk, one.case.reference_version, one.old, one.new) for one in self.references]
        return hashlib.sha256(repr(stated).encode()).hexdigest()


def preview_adoption(consensus: Consensus) -> AdoptionPreview:
    """A case that it gives no grade, or that has been excluded since, keeps its reference."""
    study = consensus.study
    if study.unit != StudyUnit.CASE:
        raise Refusal(_("A reference belongs to a case, and this study graded images or regions."))
    grades = consensus.grades.filter(study_case__in=study.cases.scored()).order_by("study_case")
    return AdoptionPreview(
        [
            NewReference(one, case, case.reference, _as_reference(study, one.grade))
            for one in grades.select_related("study_case__case__patient")
            for case in [one.study_case.case]
        ]
    )


@transaction.atomic
def adopt_consensus(*, consensus: Consensus, actor: User | None, shown: str | None = None) -> None:
    """Make it the cases' reference from now on. This study keeps the reference that it opened with.

    `shown` is the fingerprint of the preview that was agreed to.
    """
    study = consensus.study
    list(Case.objects.select_for_update().filter(pk__in=study.cases.values("case")).order_by("pk"))
    preview = preview_adoption(consensus)
    if shown not in (None, preview.fingerprint):
        raise Refusal(_("The cases have changed since you looked, so nothing was done. Check them again."))
    source = _("Consensus %(version)d of “%(study)s”") % {"version": consensus.version, "study": study}
    for one in preview.references:
        set_reference(case=one.case, reference=one.new, source=source, actor=actor)
        revision = one.case.reference_revisions.get(version=one.case.reference_version)
        Adoption.objects.get_or_create(grade=one.grade, revision=revision)
    Consensus.objects.filter(pk=consensus.pk).update(adopted_at=timezone.now())
    changed = len(preview.changes)
    audit.record("consensus.adopted", project=study.project, actor=actor, target=consensus, changed=changed)


def _as_reference(study: Study, grade: str) -> str:
    project = study.project
    if grade in project.scale:
        return grade
    side = project.positive if grade in study.positive else project.negative
    if len(side) > 1:
        raise Refusal(_("“%(grade)s” could stand for several of the project's grades.") % {"grade": grade})
    return side[0]


def adopted_grades(study: Study, entries: Iterable[StudyCase]) -> dict[int, list[ConsensusGrade]]:
    """By the id of the study's case, the consensus grades that its frozen reference is.

    Rewording the source does not make a reference another's work. Correcting the grade does, unless
    the consensus is then put back under its own name.
    """
    adoptions = Adoption.objects.filter(revision__case__in=study.cases.values("case"))
    adopted, history = defaultdict(list), defaultdict(list)
    for one in adoptions.select_related("grade__consensus"):
        adopted[one.revision_id].append(one.grade)
    revisions = ReferenceRevision.objects.filter(case__in=adoptions.values("revision__case"))
    for revision in revisions.order_by("-version"):
        history[revision.case_id].append(revision)
    found = {}
    for entry in entries:
        unbroken = True
        for revision in (one for one in history[entry.case_id] if one.version <= entry.reference_version):
            same = revision.reference == entry.reference
            unbroken &= same
            if same and adopted[revision.pk] and (unbroken or revision.source == entry.reference_source):
                found[entry.pk] = adopted[revision.pk]
                break
    return found


def makers_of(grades: Iterable[ConsensusGrade]) -> dict[int, set[User | str]]:
    """By the grade's id, whose reads and ruling made it. A rater without an account is their name."""
    by_consensus = defaultdict(list)
    for grade in grades:
        by_consensus[grade.consensus_id].append(grade)
    makers: dict[int, set[User | str]] = {}
    for own in by_consensus.values():
        consensus = own[0].consensus
        raters = StudyRater.objects.filter(study=consensus.study_id).select_related("user")
        people, votes = {one.pk: one.user or one.name for one in raters}, votes_in(consensus)
        # A reference outlives the later exclusion of its case from the study that made it.
        rulings = Ruling.objects.filter(study_case__study=consensus.study_id, at__lte=consensus.at)
        ruled_by = {one.study_case_id: {one.author} for one in rulings.select_related("author")}
        for grade in own:
            voters = {people[rater] for rater in votes.get(grade.study_case_id, ())}
            makers[grade.pk] = voters | ruled_by.get(grade.study_case_id, set())
    return makers
