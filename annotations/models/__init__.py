"""The tables of records, regions, review, uploads and exports, with their constraints."""

from annotations.models.duplicates import DuplicatePair, Fingerprint
from annotations.models.exports import Export, Part
from annotations.models.fields import FieldKind, ProjectField
from annotations.models.follow_up import FollowUp, FollowUpVersion, Treatment
from annotations.models.history import Change, ErasedName, Import
from annotations.models.images import Image, ImageFile, ImageKind
from annotations.models.outline_imports import ImportedRegion, OutlineImport
from annotations.models.records import Case, Patient, ReferenceRevision
from annotations.models.regions import Label, Region, RegionKind, RegionRevision
from annotations.models.review import Approval, Comment, Task, TaskState
from annotations.models.sightings import Sighting
from annotations.models.tissue import Tissue, TissueTiles
from annotations.models.tissue_corrections import TissueAction, TissueCorrection
from annotations.models.uploads import Batch, Upload

Record = Patient | Case | Image

__all__ = [
    "Approval",
    "Batch",
    "Case",
    "Change",
    "Comment",
    "DuplicatePair",
    "ErasedName",
    "Export",
    "FieldKind",
    "Fingerprint",
    "FollowUp",
    "FollowUpVersion",
    "Image",
    "ImageFile",
    "ImageKind",
    "Import",
    "ImportedRegion",
    "Label",
    "OutlineImport",
    "Part",
    "Patient",
    "ProjectField",
    "Record",
    "ReferenceRevision",
    "Region",
    "RegionKind",
    "RegionRevision",
    "Sighting",
    "Task",
    "TaskState",
    "Tissue",
    "TissueAction",
    "TissueCorrection",
    "TissueTiles",
    "Treatment",
    "Upload",
]
