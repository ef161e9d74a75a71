"""From the raters' disagreements to one grade for each case. No read is changed."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import Consensus, ConsensusGrade, ConsensusMethod, Ruling, Study, StudyCase
from raters.services.closing.adjudicators import blinding_in
from raters.services.closing.consensus_basis import latest_rulings
from raters.services.closing.ratings import study_ratings
from raters.services.design.locking import lock
from raters.stats.codes import MISSING
from raters.stats.consensus import count_votes, dawid_skene, majority
from raters.stats.disagreement import by_disagreement


@dataclass(frozen=True)
class Dispute:
    """In a tie, no grade has more than half of the grades that were given."""

    entry: StudyCase
    tied: bool
    ruling: Ruling | None


def disputes(study: Study) -> list[Dispute]:
    """The cases that were read but not given one same grade, and any other that has a ruling.

    Most disagreement first. Neither the reference nor the order of import has a say, since both would
    tell the adjudicator something.
    """
    ratings, rulings = study_ratings(study), latest_rulings(study)
    panel, entries = ratings.table.panel(), ratings.entries
    shuffled: Any = np.argsort([salted_hmac("disputes", str(one.pk)).hexdigest() for one in entries])
    without_reference = replace(panel, given=np.full_like(panel.given, MISSING))
    given = (count_votes(panel.grades, len(study.scale)) > 0).sum(axis=1)
    tied = (given > 1) & (majority(panel.grades, len(study.scale)) == MISSING)
    disputed = (panel.grades != MISSING).any(axis=0) & (given != 1)
    return [
        Dispute(entries[place], bool(tied[place]), rulings.get(entries[place].pk))
        for place in shuffled[by_disagreement(without_reference.only(shuffled))]
        if disputed[place] or entries[place].pk in rulings
    ]


@transaction.atomic
def record_ruling(*, entry: StudyCase, grade: str | None, note: str, actor: User) -> Ruling:
    study = entry.study
    lock(study)
    if not study.is_closed:
        raise Refusal(_("Close the study before adjudicating."))
    if grade not in (*study.scale, None):
        raise Refusal(_("That grade is not on the study's scale."))
    blinding = blinding_in(study, actor, entry)
    ruling = entry.rulings.create(grade=grade or "", note=note, author=actor, blinding=blinding)
    audit.record("study.adjudicated", project=study.project, actor=actor, target=ruling)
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
