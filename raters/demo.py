"""The demo's studies. Its raters are simulated: each sees a case's severity through a bias and noise."""

from typing import Any

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from annotations.demo import severity_of
from oralsite.demo import HISTOLOGY, demo_lead
from oralsite.progress import Progress
from oralsite.projects.models import Project, User
from raters.models import Assignment, Confidence, Study, Training
from raters.services.closing.close import close_study
from raters.services.design.drafts import draft_study
from raters.services.design.enrolment import describe_rater, possible_raters
from raters.services.design.opening import open_study
from raters.services.reading.reads import Answers, submit_read

CLOSED_STUDY = "Five simulated raters"
OPEN_STUDY = "Try reading: eight cases"
# How much each rater over-grades, and how unsteady they are, on the 0 to 1 scale of severity.
HABITS = {
    "demo-rater-a": (0.0, 0.12),
    "demo-rater-b": (0.2, 0.18),
    "demo-rater-c": (-0.2, 0.18),
    "demo-rater-d": (0.05, 0.35),
    "demo-rater-e": (-0.06, 0.25),
}
CANNOT_ASSESS_SHARE = 0.02


def add_demo_studies(project: Project, progress: Progress) -> None:
    raters = [user for user in possible_raters(project) if user.simulated and user.username in HABITS]
    if project.name != HISTOLOGY or not raters:
        return
    progress(0, _("Simulating the raters"))
    # One transaction, so that an interrupted demo leaves no half-read study behind.
    with transaction.atomic():
        if not project.studies.filter(name=CLOSED_STUDY).exists():
            study = _open(project, CLOSED_STUDY, raters, repeats=8)
            for rater in study.raters.all():
                describe_rater(rater=rater, training=Training.OTHER, years=0)
                for assignment in rater.assignments.select_related("round", "study_case__case__patient"):
                    submit_read(assignment=assignment, answers=_simulated_answers(study, assignment))
            close_study(study=study, actor=demo_lead())
        if not project.studies.filter(name=OPEN_STUDY).exists():
            _open(project, OPEN_STUDY, raters, selection={"size": 8}, practice=1)


def _open(project: Project, name: str, raters: list[User], **design: Any) -> Study:
    study = draft_study(project=project, name=name, raters=raters, actor=demo_lead(), **design)
    open_study(study=study, actor=demo_lead())
    return study


def _simulated_answers(study: Study, assignment: Assignment) -> Answers:
    username = assignment.rater.user.username if assignment.rater.user else ""
    pseudonym = assignment.study_case.case.patient.pseudonym
    random = np.random.default_rng(list(f"{username}/{pseudonym}{'/' * assignment.repeat}".encode()))
    if random.random() < CANNOT_ASSESS_SHARE:
        return Answers(None, comment="Simulated: the section is hard to orient.")
    past_threshold = severity_of(pseudonym) + random.normal(*HABITS[username]) - 0.5
    confidence = Confidence.values[int(np.digitize(abs(past_threshold), [0.1, 0.3]))]
    seconds = round(random.lognormal(3.6 - abs(past_threshold), 0.4), 1)
    return Answers(study.scale[int(past_threshold > 0)], confidence, seconds=seconds)
