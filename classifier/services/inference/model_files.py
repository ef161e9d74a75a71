"""A final refit as one zip file, for another installation: weights, the facts to use them, and its card."""

import json
import zlib
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from classifier import storage
from classifier.metrics import performance
from classifier.models import Dataset, Experiment, Learner, Split, Unit
from classifier.plans.recipes import Plan
from classifier.plans.results import Comparison, Results
from classifier.services.inference.model_card import model_card
from oralsite.jobs.models import Job, Queue, Status
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

MODEL_FILE_VERSION = 1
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


class CalibrationSerializer(serializers.Serializer):
    slope = serializers.FloatField(min_value=0)
    offsets = serializers.ListField(child=serializers.FloatField(), min_length=2)


class FactsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    plan = serializers.DictField()
    dataset = DataSerializer()
    environment = serializers.DictField()
    calibration = CalibrationSerializer(allow_null=True)
    heat_limit = serializers.FloatField(min_value=1e-9)


def write_model(*, experiment: Experiment, target: IO[bytes], actor: User | None) -> None:
    experiment.require_finished()
    fit = experiment.fits.get(learner=Learner.MODEL, fold=None)
    facts = {
        "version": MODEL_FILE_VERSION,
        "name": experiment.name,
        "plan": experiment.plan,
        "dataset": DataSerializer(experiment.dataset).data,
        "environment": fit.environment,
        "calibration": fit.calibration,
        "heat_limit": experiment.findings.heat_limit,
    }
    with ZipFile(target, "w") as archive:
        archive.writestr(CARD, model_card(experiment))
        archive.writestr(FACTS, json.dumps(facts, indent=2))
        archive.writestr(WEIGHTS, storage.weights_of(fit))
    audit.record("experiment.downloaded", project=experiment.project, actor=actor, target=experiment)


def load_model_file(*, project: Project, source: IO[bytes], actor: User | None) -> Experiment:
    """It can be run, but has no held-out results here: nothing says which patients it has seen."""
    facts, card, weights = _read(source)
    plan, nothing = Plan.from_json(facts["plan"]), performance([], [], [])
    units = dict.fromkeys(Unit.values, Comparison(nothing, nothing))
    with transaction.atomic():
        done = {"status": Status.DONE, "progress": 1, "finished_at": timezone.now()}
        experiment = Experiment.objects.create(
            project=project,
            name=facts["name"],
            plan=plan.as_json(),
            card=card or facts["name"],
            dataset=Dataset.objects.create(project=project, left_out={}, **facts["dataset"]),
            split=Split.objects.create(project=project, protocol=str(plan.protocol), fold_count=0),
            job=Job.objects.create(project=project, kind="train", queue=Queue.TRAINING, **done),
            results=Results(units, [], [], [], facts["heat_limit"]).as_json(),
            created_by=actor,
        )
        experiment.fits.create(
            learner=Learner.MODEL,
            weights=storage.store_weights(experiment, weights),
            environment=facts["environment"],
            calibration=facts["calibration"],
        )
        audit.record("experiment.loaded", project=project, actor=actor, target=experiment)
    return experiment


def _read(source: IO[bytes]) -> tuple[dict[str, Any], str, bytes]:
    foreign = Refusal(_("This is not a whole model file of oralsite. Download the model again."))
    try:
        with ZipFile(source) as archive:
            if any(archive.getinfo(name).file_size > most for name, most in MOST_BYTES.items()):
                raise Refusal(_("A model's weights can have up to 2 GB, and its card 1 MB."))
            stored = json.loads(archive.read(FACTS))
            if stored["version"] != MODEL_FILE_VERSION:
                raise Refusal(_("This model was saved by a later version of oralsite. Update oralsite."))
            facts = FactsSerializer(data=stored)
            if not facts.is_valid():
                raise foreign
            return facts.validated_data, archive.read(CARD).decode(), archive.read(WEIGHTS)
    except (BadZipFile, KeyError, TypeError, ValueError, RuntimeError, zlib.error) as error:
        raise foreign from error
