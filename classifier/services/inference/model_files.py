"""A final refit as one zip file, for another installation: weights, the facts to use them, and its card."""

import json
import zlib
from dataclasses import asdict, fields
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.db import transaction
from django.utils.translation import gettext as _
from rest_framework import serializers

from classifier import storage
from classifier.models import Dataset, LoadedModel, Origin, Predictor
from classifier.plans.recipes import Plan
from classifier.services.predictors.loaded import settle_threshold
from classifier.services.predictors.origins import provider_of, require_fit
from classifier.services.training.final_fit import TrainingSamples
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

MODEL_FILE_VERSION = 2  # Version 1 has no threshold, and a straight calibration.
WEIGHTS, FACTS, CARD = "model.safetensors", "model.json", "README.md"
MOST_BYTES = {WEIGHTS: 2 * 2**30, FACTS: 2**20, CARD: 2**20}


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=80), **options)


def _limits() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(min_value=1e-6), max_length=2)


class DomainSerializer(serializers.Serializer):
    kinds, microns_per_pixel, magnification = _names(min_length=1), _limits(), _limits()


class DataSerializer(serializers.ModelSerializer):
    scale, positive, grades, domain = _names(min_length=2), _names(min_length=1), _names(), DomainSerializer()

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
        ]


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


class FactsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    plan = serializers.DictField()
    dataset = DataSerializer()
    environment = serializers.DictField()
    calibration = serializers.DictField(allow_null=True)
    threshold = serializers.FloatField(required=False, validators=[_share])
    heat_limit = serializers.FloatField(min_value=1e-9)

    def validate_calibration(self, stored: dict[str, Any] | None) -> dict[str, Any] | None:
        if stored is None:
            return None
        kind = StraightCalibrationSerializer if "offsets" in stored else CalibrationSerializer
        return kind().run_validation(stored)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        calibration, classes = attrs["calibration"], len(attrs["dataset"]["grades"]) or 2
        if calibration and len(calibration.get("offsets") or calibration["positive"]) != classes:
            raise serializers.ValidationError(_("The calibration is for another number of grades."))
        return attrs


def write_model(*, predictor: Predictor, target: IO[bytes], actor: User | None) -> None:
    provider, fit = provider_of(predictor), require_fit(predictor)
    facts = {
        "version": MODEL_FILE_VERSION,
        "name": predictor.name,
        "plan": fit.plan.as_json(),
        "dataset": asdict(fit.samples) | predictor.target,
        "environment": fit.environment,
        "calibration": fit.calibration,
        "threshold": predictor.threshold,
        "heat_limit": provider.heat_limit,
    }
    with ZipFile(target, "w") as archive:
        archive.writestr(CARD, provider.card())
        archive.writestr(FACTS, json.dumps(facts, indent=2))
        archive.writestr(WEIGHTS, storage.read_weights(fit.weights))
    audit.record("experiment.downloaded", project=predictor.project, actor=actor, target=predictor)


def load_model_file(*, project: Project, source: IO[bytes], actor: User | None) -> LoadedModel:
    facts, card, weights = _read(source)
    plan, target = Plan.from_json(facts["plan"]), dict(facts["dataset"])
    samples = {field.name: target.pop(field.name, None) for field in fields(TrainingSamples)}
    with transaction.atomic():
        loaded = LoadedModel.objects.create(
            **target,
            **{name: facts[name] for name in ("name", "environment", "calibration", "heat_limit")},
            project=project,
            origin=Origin.LOADED,
            threshold=plan.threshold,
            stored_plan=plan.as_json(),
            training_data=samples,
            card=card or facts["name"],
            created_by=actor,
        )
        loaded.weights = storage.store_weights(loaded, weights)
        loaded.save(update_fields=["weights"])
        settle_threshold(loaded, facts.get("threshold"))
        audit.record("experiment.loaded", project=project, actor=actor, target=loaded)
    return loaded


def _read(source: IO[bytes]) -> tuple[dict[str, Any], str, bytes]:
    foreign = Refusal(_("This is not a whole model file of oralsite. Download the model again."))
    try:
        with ZipFile(source) as archive:
            if any(archive.getinfo(name).file_size > most for name, most in MOST_BYTES.items()):
                raise Refusal(_("A model's weights can have up to 2 GB, and its card 1 MB."))
            stored = json.loads(archive.read(FACTS))
            if stored["version"] not in (1, MODEL_FILE_VERSION):
                raise Refusal(_("This model was saved by a later version of oralsite. Update oralsite."))
            facts = FactsSerializer(data=stored)
            if not facts.is_valid():
                raise foreign
            return facts.validated_data, archive.read(CARD).decode(), archive.read(WEIGHTS)
    except (BadZipFile, KeyError, TypeError, ValueError, RuntimeError, zlib.error) as error:
        raise foreign from error
