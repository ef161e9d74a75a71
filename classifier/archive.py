from django.db.models import Q

from classifier.models import (
    Curve,
    Dataset,
    Evaluation,
    Experiment,
    Finding,
    Fit,
    Lock,
    Place,
    Prediction,
    Run,
    Sample,
    Search,
    Split,
    Trial,
)
from oralsite.archiving import Table, archive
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
archive(Table(Sample))
archive(Table(Lock))
archive(Table(Split))
archive(Table(Place))
archive(Table(Experiment, check=lambda row: (row.choices, row.results and row.findings)))
archive(Table(Fit, files=("weights",)))
archive(Table(Prediction))
archive(Table(Curve))
archive(Table(Evaluation, fixed={"job": None}, check=lambda row: row.results and row.headline))
archive(Table(Search, check=lambda row: row.choices))
archive(Table(Trial, check=lambda row: (row.series, row.merit)))
archive(Table(Run, fixed={"job": None}))
archive(Table(Finding, check=lambda row: (row.window, row.warnings)))
