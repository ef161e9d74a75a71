"""The tables of datasets, predictors, fits, runs and searches, with their constraints."""

from classifier.models.cohorts import DatasetCase
from classifier.models.combinations import Combination, CombinedCase, CombinedCohort, Part, WhyUncombined
from classifier.models.datasets import Dataset, DatasetOutliner, LeftOut, Sample
from classifier.models.declarations import Declaration, Learnt
from classifier.models.evaluations import DeletedModel, Evaluation, ThresholdLook
from classifier.models.experiments import Experiment
from classifier.models.familiarity import FamiliarityCheck, Unchecked
from classifier.models.features import Encoder, FeatureSet, QueuedSlide, SlideFeatures
from classifier.models.fits import Curve, Fit, Learner, Prediction
from classifier.models.imported import ImportedModel, ImportedPrediction, Omission, ThresholdSource
from classifier.models.loaded import LoadedModel
from classifier.models.locks import Lock
from classifier.models.outliners import Outliner, OutlinerLabel, TaughtImage
from classifier.models.predictors import OperatingPoint, Origin, Predictor
from classifier.models.proposals import Proposal, ProposalState
from classifier.models.runs import Finding, Run, Scope
from classifier.models.searches import Search, Trial
from classifier.models.splits import Place, Split
from classifier.models.targets import Unit
from classifier.models.validations import (
    AcceptedSite,
    OmittedCase,
    Validation,
    ValidationScore,
    WhyOmitted,
    accepted_sites,
)

__all__ = [
    "AcceptedSite",
    "Combination",
    "CombinedCase",
    "CombinedCohort",
    "Curve",
    "Dataset",
    "DatasetCase",
    "DatasetOutliner",
    "Declaration",
    "DeletedModel",
    "Encoder",
    "Evaluation",
    "Experiment",
    "FamiliarityCheck",
    "FeatureSet",
    "Finding",
    "Fit",
    "ImportedModel",
    "ImportedPrediction",
    "Learner",
    "Learnt",
    "LeftOut",
    "LoadedModel",
    "Lock",
    "Omission",
    "OmittedCase",
    "OperatingPoint",
    "Origin",
    "Outliner",
    "OutlinerLabel",
    "Part",
    "Place",
    "Prediction",
    "Predictor",
    "Proposal",
    "ProposalState",
    "QueuedSlide",
    "Run",
    "Sample",
    "Scope",
    "Search",
    "SlideFeatures",
    "Split",
    "TaughtImage",
    "ThresholdLook",
    "ThresholdSource",
    "Trial",
    "Unchecked",
    "Unit",
    "Validation",
    "ValidationScore",
    "WhyOmitted",
    "WhyUncombined",
    "accepted_sites",
]
