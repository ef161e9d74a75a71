"""This app's share of a project archive."""

import re
from pathlib import Path

import pyvips

from annotations import models
from annotations.geometry.repair import from_geojson
from annotations.imaging.fingerprint import FREQUENCIES
from annotations.imaging.tissue.mask import TissueMask
from annotations.models.duplicates import DuplicatePair, Fingerprint
from annotations.services.exporting.pictures import bare_pyramid
from annotations.services.records.facts import Fact
from annotations.storage import picture_of
from oralsite.archiving import Table, archive, leave_out


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("oralsite would not have written this row")


def _clean_image(image: models.Image, scratch: Path) -> dict[str, Path]:
    return {} if image.pyramid else {"pyramid": bare_pyramid(image, scratch)}


def _check_hash(row: models.Image | models.ImageFile) -> None:
    """Caches are named after it."""
    _require(re.fullmatch("[0-9a-f]{64}", row.sha256))


def _check_image(image: models.Image) -> None:
    _check_hash(image)
    _require(image.pyramid)
    try:
        picture = picture_of(image)
    except pyvips.Error as error:
        raise ValueError("not a pyramid") from error
    _require((picture.width, picture.height) == (image.width, image.height))


def _check_extra(record: models.Patient | models.Case) -> None:
    _require(isinstance(record.extra, dict))


def _check_fingerprint(row: Fingerprint) -> None:
    _require(len(row.waves) == FREQUENCIES**2)


def _check_tissue(row: models.Tissue) -> None:
    for stored in (row.mask, row.corrected_mask or row.mask):
        mask = TissueMask.from_bytes(stored)
        _require((mask.width, mask.height) == (row.image.width, row.image.height))


def _check_correction(row: models.TissueCorrection) -> None:
    for shape in (row.added, row.removed, row.limit):
        _require(shape is None or from_geojson(shape))
    _require(isinstance(row.limit_labels, list) and all(isinstance(name, str) for name in row.limit_labels))


def _check_shape(row: models.Region | models.RegionRevision) -> None:
    from_geojson(row.geometry)


archive(
    Table(
        models.Import,
        furnished=True,
        fixed={"batch": None, "job": None, "undoing": None},
        check=lambda row: _require(isinstance(row.new_sites, list)),
    )
)
archive(Table(models.Change))
archive(Table(models.ErasedName))
archive(Table(models.ProjectField, furnished=True, check=Fact.of))
archive(Table(models.Patient, check=_check_extra))
archive(Table(models.Case, check=_check_extra))
archive(Table(models.ReferenceRevision))
archive(Table(models.FollowUp))
archive(Table(models.FollowUpVersion))
archive(Table(models.Image, files=("pyramid",), clean=_clean_image, check=_check_image))
archive(Table(models.ImageFile, files=("stored_as",), originals=True, check=_check_hash))
archive(Table(Fingerprint, check=_check_fingerprint))
archive(Table(DuplicatePair))
archive(Table(models.Tissue, check=_check_tissue))
archive(Table(models.TissueCorrection, check=_check_correction))
archive(
    Table(
        models.Label, furnished=True, check=lambda row: _require(re.fullmatch("#[0-9a-fA-F]{6}", row.colour))
    )
)
archive(Table(models.Region, check=_check_shape))
archive(Table(models.RegionRevision, check=_check_shape))
archive(Table(models.OutlineImport, fixed={"batch": None}))
archive(Table(models.ImportedRegion))
archive(Table(models.Task))
archive(Table(models.Approval))
archive(Table(models.Comment))
archive(Table(models.Sighting))
leave_out(models.TissueTiles, because="They are made again from the tissue.")
leave_out(models.Batch, models.Upload, models.Export, because="Files on their way in or out.")
