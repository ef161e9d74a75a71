"""A final refit as one zip file, for another installation: weights, the facts to use them, and its card."""

import hashlib
import json
import zlib
from dataclasses import asdict, dataclass, fields
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotations.models.regions import RegionOrigin
from classifier import storage
from classifier.engine.familiarity.summary import Summary
from classifier.engine.weight_files import require_usable
from classifier.models import Dataset, FamiliarityCheck, LoadedModel, Origin, Predictor
from classifier.plans.recipes import Plan
from classifier.services.inference.outliner_files import (
    OutlinerFactsSerializer,
    load_outliner,
    outliner_facts,
    require_whole_outliner,
)
from classifier.services.inference.sampling_words import sampling_in_words
from classifier.services.inference.thresholds import threshold_in_words
from classifier.services.predictors.loaded import settle_threshold
from classifier.services.predictors.origins import provider_of, require_fit
from classifier.services.training.final_fit import TrainingSamples
from classifier.services.training.names import free_name
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

MODEL_FILE_VERSION = 2  # Version 1 has a straight calibration, and no threshold, hash, summary or outliner.
OUTLINER = "outliner.safetensors"
WEIGHTS, FACTS, CARD, SUMMARY = "model.safetensors", "model.json", "README.md", "familiarity.safetensors"
MOST_BYTES = {WEIGHTS: 2 * 2**30, FACTS: 2**20, CARD: 2**20, SUMMARY: 2**20, OUTLINER: 2**28}
END_OF_CARD = "\n<!-- What follows is written anew at each download. -->\n"


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=80), **options)


def _limits() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(min_value=1e-6), max_length=2)


class DomainSerializer(serializers.Serializer):
    kinds, microns_per_pixel, magnification = _names(min_length=1), _limits(), _limits()


class DataSerializer(serializers.ModelSerializer):
    scale, positive, grades, domain = _names(min_length=2), _names(min_length=1), _names(), DomainSerializer()
    region_origins = serializers.DictField(
        child=serializers.IntegerField(min_value=0), required=False, allow_null=True
    )
    labels = serializers.ListField(
        child=serializers.CharField(max_length=80, allow_blank=True), required=False, allow_null=True
    )
    graded_regions = serializers.BooleanField(required=False, allow_null=True)
    cutout_size = serializers.IntegerField(min_value=8, max_value=2**16, required=False, allow_null=True)

    class Meta:
        model = Dataset
        fields = [
            "sha256",
            "kind",
            "size",
            "microns_per_pixel",
            "unit",
            "scale",
            "positive",
            "grades",
            "domain",
            "region_origins",
            "labels",
            "cutout_size",
            "graded_regions",
        ]

    def validate_region_origins(self, counts: dict[str, int] | None) -> dict[str, int] | None:
        return counts and {origin: counts[origin] for origin in RegionOrigin.values if origin in counts}


def _share(value: float) -> None:
    if not 0 < value < 1:
        raise serializers.ValidationError(_("Give a number between 0 and 1."))


class CalibrationSerializer(serializers.Serializer):
    cut, threshold = serializers.FloatField(validators=[_share]), serializers.FloatField(validators=[_share])
    slopes = serializers.ListField(child=serializers.FloatField(min_value=0), min_length=2, max_length=2)
    positive = serializers.ListField(child=serializers.BooleanField(), min_length=2)


class StraightCalibrationSerializer(serializers.Serializer):
    slope = serializers.FloatField(min_value=0)
    offsets = serializers.ListField(child=serializers.FloatField(), min_length=2)


class PointSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=80)
    miss_cost = serializers.FloatField(min_value=0, allow_null=True)
    planned_threshold = serializers.FloatField(validators=[_share])


class FamiliaritySerializer(serializers.Serializer):
    network_sha256, sha256 = serializers.CharField(max_length=64), serializers.CharField()


class FactsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    plan = serializers.DictField()
    dataset = DataSerializer()
    environment = serializers.DictField()
    calibration = serializers.DictField(allow_null=True)
    threshold = serializers.FloatField(required=False, validators=[_share])
    operating_point = PointSerializer(required=False, allow_null=True)
    heat_limit = serializers.FloatField(min_value=1e-9)
    weights_sha256 = serializers.CharField(required=False)
    familiarity = FamiliaritySerializer(required=False, allow_null=True)
    outliner = OutlinerFactsSerializer(required=False)

    def validate_calibration(self, stored: dict[str, Any] | None) -> dict[str, Any] | None:
        if stored is None:
            return None
        kind = StraightCalibrationSerializer if "offsets" in stored else CalibrationSerializer
        return kind().run_validation(stored)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        calibration, classes = attrs["calibration"], len(attrs["dataset"]["grades"]) or 2
        if calibration and len(calibration.get("offsets") or calibration["positive"]) != classes:
            raise serializers.ValidationError(_("The calibration is for another number of grades."))
        if attrs.get("operating_point") and "threshold" not in attrs:
            raise serializers.ValidationError(_("The operating point has no threshold."))
        return attrs


@dataclass(frozen=True)
class ModelFile:
    facts: dict[str, Any]
    card: str
    weights: bytes
    summary: bytes | None
    outliner: bytes | None


def write_model(*, predictor: Predictor, target: IO[bytes], actor: User | None) -> None:
    provider, fit, point = provider_of(predictor), require_fit(predictor), predictor.operating_point()
    check = FamiliarityCheck.objects.filter(predictor=predictor.pk).exclude(stored_summary=None).first()
    weights, summary = storage.read_weights(fit.weights), bytes(check.stored_summary or b"") if check else b""
    adopted = {"name": point.name, "miss_cost": point.miss_cost, "planned_threshold": predictor.threshold}
    facts = {
        "version": MODEL_FILE_VERSION,
        "name": predictor.name,
        "plan": fit.plan.as_json(),
        "dataset": asdict(fit.samples) | predictor.target,
        "environment": fit.environment,
        "calibration": fit.calibration,
        "threshold": point.threshold,
        "operating_point": adopted if point.is_adopted else None,
        "heat_limit": provider.heat_limit,
        "weights_sha256": _sha256(weights),
        "familiarity": {"network_sha256": check.network, "sha256": _sha256(summary)} if check else None,
    }
    outliner_weights, sampling = b"", ""
    if outliner := predictor.outliner:
        outliner_weights = storage.read_weights(outliner.weights)
        facts["outliner"] = outliner_facts(outliner, predictor.outliner_labels, outliner_weights)
        needs = _("The outliner is in this file, and needs DINOv2-small's weights.")
        sampling = f"\n{sampling_in_words(predictor, predictor)} {needs}\n"
    checking = (
        _("An image that is unlike the training images gets no call. That check needs ResNet-18's weights.")
        if check
        else _("This file holds no summary of the training samples, so unfamiliar images get a call too.")
    )
    ending = f"## {_('Calls on new images')}\n\n{threshold_in_words(point)} {checking}\n{sampling}"
    with ZipFile(target, "w") as archive:
        archive.writestr(CARD, provider.card() + END_OF_CARD + ending)
        archive.writestr(FACTS, json.dumps(facts, indent=2))
        archive.writestr(WEIGHTS, weights)
        if check:
            archive.writestr(SUMMARY, summary)
        if outliner_weights:
            archive.writestr(OUTLINER, outliner_weights)
    audit.record("experiment.downloaded", project=predictor.project, actor=actor, target=predictor)


def load_model_file(*, project: Project, source: IO[bytes], actor: User | None) -> LoadedModel:
    file = _read(source)
    facts, adopted = file.facts, file.facts.get("operating_point")
    plan, target = Plan.from_json(facts["plan"]), dict(facts["dataset"])
    samples = {field.name: target.pop(field.name, None) for field in fields(TrainingSamples)}
    _require_whole(file, plan)
    with transaction.atomic():
        loaded = LoadedModel.objects.create(
            **target,
            **{name: facts[name] for name in ("environment", "calibration", "heat_limit")},
            name=free_name(project, facts["name"]),
            project=project,
            origin=Origin.LOADED,
            threshold=plan.threshold,
            stored_plan=plan.as_json(),
            training_data=samples,
            card=file.card or facts["name"],
            created_by=actor,
        )
        if file.outliner is not None:
            load_outliner(loaded, plan.samples, facts["outliner"], file.outliner, actor)
        loaded.weights = storage.store_weights(loaded, file.weights)
        loaded.save(update_fields=["weights"])
        settle_threshold(loaded, adopted["planned_threshold"] if adopted else facts.get("threshold"))
        if adopted:
            loaded.operating_points.create(
                name=adopted["name"], threshold=facts["threshold"], miss_cost=adopted["miss_cost"]
            )
            loaded.operating_points.update(created_at=loaded.created_at)
        if file.summary:
            FamiliarityCheck.objects.create(
                predictor=loaded,
                stored_summary=file.summary,
                network=facts["familiarity"]["network_sha256"],
                made_at=timezone.now(),
            )
        audit.record("experiment.loaded", project=project, actor=actor, target=loaded)
    return loaded


def _read(source: IO[bytes]) -> ModelFile:
    foreign = Refusal(_("This is not a whole model file of oralsite. Download the model again."))
    try:
        with ZipFile(source) as archive:
            if any(one.file_size > MOST_BYTES.get(one.filename, one.file_size) for one in archive.infolist()):
                raise Refusal(_("A model's weights can have up to 2 GB, and its card 1 MB."))
            stored = json.loads(archive.read(FACTS))
            if stored["version"] not in (1, MODEL_FILE_VERSION):
                raise Refusal(_("This model was saved by a later version of oralsite. Update oralsite."))
            facts = FactsSerializer(data=stored)
            if not facts.is_valid():
                raise foreign
            return ModelFile(
                facts.validated_data,
                archive.read(CARD).decode().partition(END_OF_CARD)[0],
                archive.read(WEIGHTS),
                archive.read(SUMMARY) if facts.validated_data.get("familiarity") else None,
                archive.read(OUTLINER) if "outliner" in stored else None,
            )
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, RuntimeError, zlib.error) as error:
        raise foreign from error


def _require_whole(file: ModelFile, plan: Plan) -> None:
    """A zip's own checksums miss what was damaged before it was zipped."""
    facts = file.facts
    require_usable(file.weights, plan, len(facts["dataset"]["grades"]) or 2)
    if file.outliner is not None:
        require_whole_outliner(facts["outliner"], file.outliner, plan.samples)
    stated = [(facts.get("weights_sha256"), file.weights)]
    if file.summary is not None:
        Summary.from_bytes(file.summary)
        stated.append((facts["familiarity"]["sha256"], file.summary))
    if any(sha256 not in (None, _sha256(content)) for sha256, content in stated):
        raise Refusal(_("This model file has changed since it was downloaded. Download the model again."))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
