from django.db.models import Q

from classifier.archive_upgrades import mark_unlogged_thresholds, split_off_predictors
from classifier.cohort_upgrade import add_cohorts
from classifier.engine.familiarity.summary import Summary
from classifier.engine.stacking.nesting import Scored, Stacks
from classifier.models import (
    AcceptedSite,
    Combination,
    CombinedCase,
    CombinedCohort,
    Curve,
    Dataset,
    DatasetCase,
    DatasetOutliner,
    DeletedModel,
    Encoder,
    Evaluation,
    Experiment,
    FamiliarityCheck,
    FeatureSet,
    Finding,
    Fit,
    ImportedModel,
    ImportedPrediction,
    LoadedModel,
    Lock,
    OmittedCase,
    OperatingPoint,
    Outliner,
    OutlinerLabel,
    Part,
    Place,
    Prediction,
    Predictor,
    Proposal,
    QueuedSlide,
    Run,
    Sample,
    Search,
    SlideFeatures,
    Split,
    TaughtImage,
    ThresholdLook,
    Trial,
    Unchecked,
    Validation,
    ValidationScore,
    predictors,
)
from classifier.services.training.final_fit import TrainingSamples
from oralsite.archiving import Table, archive, leave_out, upgrade
from oralsite.jobs.models import Job, Queue, Status

# Only as an experiment's or a search's record of having finished: an archive can never queue work.
FINISHED: dict[str, object] = {
    "queue": Queue.TRAINING,
    "status": Status.DONE,
    "payload": {},
    "worker": "",
    "log": "",
    "parent": None,
}

KINDS = ("train", "search")

archive(Table(Job, only=Q(kind__in=KINDS, status=Status.DONE), fixed=FINISHED, check=lambda row: row.title))
archive(Table(Dataset))
archive(Table(Sample, check=lambda row: row.tiling))
archive(Table(DatasetCase))
archive(Table(DatasetOutliner))
archive(Table(Lock))
archive(Table(Split))
archive(Table(Place))
archive(Table(Predictor, only=predictors.FINISHED))
archive(Table(Experiment, check=lambda row: (row.plan, row.stored_results and row.results)))
archive(
    Table(LoadedModel, files=("weights",), check=lambda row: (row.plan, TrainingSamples(**row.training_data)))
)
archive(Table(ImportedModel, check=lambda row: row.omissions))
archive(Table(ImportedPrediction))
archive(Table(Combination, check=lambda row: Stacks.from_json(row.stored_stacks)))
archive(Table(Part, check=lambda row: dict(row.levels)))
archive(
    Table(
        CombinedCohort,
        only=Q(finished_at__isnull=False),
        fixed={"job": None},
        check=lambda row: row.omissions,
    )
)
archive(Table(CombinedCase, check=lambda row: Scored(**row.scored)))
archive(Table(Fit, files=("weights",)))
archive(Table(Prediction))
archive(Table(Curve))
archive(Table(Evaluation, fixed={"job": None}, check=lambda row: row.results and row.headline))
archive(
    Table(
        FamiliarityCheck,
        only=~Q(unchecked=Unchecked.PENDING),
        fixed={"job": None},
        check=lambda row: row.stored_summary and Summary.from_bytes(bytes(row.stored_summary)),
    )
)
archive(Table(OperatingPoint))
archive(Table(ThresholdLook))
archive(Table(DeletedModel))
archive(Table(Search, check=lambda row: row.design))
archive(Table(Trial, check=lambda row: (row.series, row.merit)))
archive(Table(Run, fixed={"job": None}))
archive(Table(Finding, check=lambda row: (row.window, row.warnings)))
archive(Table(Validation, fixed={"job": None}))
archive(Table(OmittedCase))
archive(Table(ValidationScore))
archive(Table(AcceptedSite))
archive(
    Table(
        Outliner, only=~Q(weights=""), files=("weights",), fixed={"job": None}, check=lambda row: row.settings
    )
)
archive(Table(OutlinerLabel))
archive(Table(TaughtImage, check=lambda row: (row.outlines, row.proposed_outlines)))
archive(Table(Proposal, check=lambda row: row.shapes))
leave_out(Encoder, FeatureSet, SlideFeatures, QueuedSlide, because="Features are large, and are made again.")

upgrade(2, split_off_predictors)
upgrade(2, add_cohorts)
upgrade(2, mark_unlogged_thresholds)
