"""From the raters' disagreements to one grade for each case. No read is changed."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.services.records.references import set_reference
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import Consensus, ConsensusGrade, ConsensusMethod, Ruling, Study, StudyCase, StudyUnit
from raters.services.closing.ratings import study_ratings
from raters.services.design.locking import lock
from raters.stats.consensus import count_votes, dawid_skene, majority
from raters.stats.disagreement import by_disagreement


def disputed(study: Study) -> list[StudyCase]:
    """The cases that were read, but not given one same grade by all who graded. Most disagreement first."""
    ratings = study_ratings(study)
    panel = ratings.table.panel()
    given = (count_votes(panel.grades, len(study.scale)) > 0).sum(axis=1)
    read = (panel.grades != -1).any(axis=0)
    return [ratings.entries[place] for place in by_disagreement(panel) if read[place] and given[place] != 1]


def latest_rulings(study: Study) -> dict[int, Ruling]:
    return {ruling.study_case_id: ruling for ruling in Ruling.objects.filter(study_case__study=study)}


@transaction.atomic
def record_ruling(*, entry: StudyCase, grade: str | None, note: str, actor: User) -> Ruling:
    if not entry.study.is_closed:
        raise Refusal(_("Close the study before adjudicating."))
    if grade not in (*entry.study.scale, None):
        raise Refusal(_("That grade is not on the study's scale."))
    ruling = entry.rulings.create(grade=grade or "", note=note, author=actor)
    audit.record("study.adjudicated", project=entry.study.project, actor=actor, target=ruling)
    return ruling


@transaction.atomic
def form_consensus(*, study: Study, method: str, actor: User | None) -> Consensus:
    """A case with neither a ruling nor a clear outcome of the method gets no grade."""
    lock(study)
    ratings, rulings = study_ratings(study), latest_rulings(study)
    answers, categories = ratings.table.panel().grades, len(study.scale)
    voted = (
        majority(answers, categories)
        if method == ConsensusMethod.MAJORITY
        else dawid_skene(answers, categories).likeliest
    )
    version = (study.consensuses.aggregate(last=Max("version"))["last"] or 0) + 1
    consensus = study.consensuses.create(version=version, method=method, author=actor)
    grades = defaultdict(str, enumerate(study.scale))
    ConsensusGrade.objects.bulk_create(
        ConsensusGrade(consensus=consensus, study_case=entry, grade=grade, adjudicated=entry.pk in rulings)
        for entry, place in zip(ratings.entries, voted, strict=True)
        if (grade := rulings[entry.pk].grade if entry.pk in rulings else grades[place])
    )
    audit.record("consensus.formed", project=study.project, actor=actor, target=consensus)
    return consensus


@transaction.atomic
def adopt_consensus(*, consensus: Consensus, actor: User | None) -> None:
    """Make it the cases' reference from now on. This study keeps the reference that it opened with."""
    study = consensus.study
    if study.unit != StudyUnit.CASE:
        raise Refusal(_("A reference belongs to a case, and this study graded images or regions."))
    source = _("Consensus %(version)d of “%(study)s”") % {"version": consensus.version, "study": study}
    for one in consensus.grades.select_related("study_case__case"):
        set_reference(
            case=one.study_case.case, reference=_as_reference(study, one.grade), source=source, actor=actor
        )
    Consensus.objects.filter(pk=consensus.pk).update(adopted_at=timezone.now())
    audit.record("consensus.adopted", project=study.project, actor=actor, target=consensus)


def _as_reference(study: Study, grade: str) -> str:
    project = study.project
    if grade in project.scale:
        return grade
    side = project.positive if grade in study.positive else project.negative
    if len(side) > 1:
        raise Refusal(_("“%(grade)s” could stand for several of the project's grades.") % {"grade": grade})
    return side[0]
