"""The tables of studies, their raters, reads and consensus, with their constraints."""

from raters.models.cases import StudyCase, StudyView
from raters.models.consensus import Consensus, ConsensusGrade, ConsensusMethod, Ruling
from raters.models.imports import Medium, ReadImport
from raters.models.log import Amendment, InterimLook
from raters.models.panel import Round, StudyRater, Training
from raters.models.reads import Assignment, Confidence, Exposure, Read
from raters.models.studies import Aid, Comparison, Measure, Shown, Study, StudyState, StudyUnit

__all__ = [
    "Aid",
    "Amendment",
    "Assignment",
    "Comparison",
    "Confidence",
    "Consensus",
    "ConsensusGrade",
    "ConsensusMethod",
    "Exposure",
    "InterimLook",
    "Measure",
    "Medium",
    "Read",
    "ReadImport",
    "Round",
    "Ruling",
    "Shown",
    "Study",
    "StudyCase",
    "StudyRater",
    "StudyState",
    "StudyUnit",
    "StudyView",
    "Training",
]
