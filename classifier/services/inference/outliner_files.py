"""The outliner in the file of a paired model."""

import hashlib
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from annotations.services.regions.labels import free_colour, label_named
from classifier import storage
from classifier.engine.outliner.weights import require_usable
from classifier.models import Outliner, Predictor
from classifier.models.outliners import MAX_NAME_LENGTH
from classifier.plans.outlining import Settings
from classifier.plans.recipes import SampleKind
from classifier.services.outlining.teaching import free_name
from classifier.services.training.fitting_outliners import labels_to_sample
from oralsite.projects.models import User
from oralsite.refusal import Refusal


class OutlinerFactsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)
    settings = serializers.DictField()
    labels = serializers.ListField(child=serializers.CharField(max_length=80))
    sampled = serializers.ListField(child=serializers.IntegerField(min_value=0))
    neutral = serializers.BooleanField()
    environment = serializers.DictField()
    sha256 = serializers.CharField()


def outliner_facts(outliner: Outliner, sampled: list[int], weights: bytes) -> dict[str, Any]:
    return {
        "name": str(outliner)[:MAX_NAME_LENGTH],
        "settings": outliner.stored_settings,
        "labels": [label.name for label in outliner.labels],
        "sampled": sampled,
        "neutral": not outliner.carries_diagnosis,
        "environment": outliner.environment,
        "sha256": hashlib.sha256(weights).hexdigest(),
    }


def require_whole_outliner(facts: dict[str, Any], weights: bytes, samples: SampleKind) -> None:
    if hashlib.sha256(weights).hexdigest() != facts["sha256"]:
        said = _(
            "The outliner “%(name)s” in this file has changed since it was downloaded. "
            "Download the model again."
        )
        raise Refusal(said % facts)
    settings, sampled = Settings.from_json(facts["settings"]), facts["sampled"]
    require_usable(weights, settings)
    names = {_tidy(name).casefold() for name in facts["labels"]}
    if (
        not len(names) == len(facts["labels"]) == settings.labels
        or len(set(sampled) & set(range(settings.labels))) != len(sampled)
        or bool(sampled) == (samples is SampleKind.CUTOUTS)
    ):
        raise Refusal(
            _("The labels of the outliner “%(name)s” are damaged. Download the model again.") % facts
        )


def load_outliner(
    model: Predictor, samples: SampleKind, facts: dict[str, Any], weights: bytes, actor: User | None
) -> None:
    """Pair the model with it. Call it in the transaction that saves the model, which holds the project."""
    project = model.project
    outliner = project.outliners.create(
        name=free_name(project, facts["name"]),
        stored_settings=facts["settings"],
        neutral=facts["neutral"],
        environment=facts["environment"],
        loaded=True,
        created_by=actor,
    )
    for name in map(_tidy, facts["labels"]):
        label = label_named(project, name) or project.labels.create(name=name, colour=free_colour(project))
        outliner.label_links.create(label=label)
    # Weights are named by their content. A copy has seen whatever its original has.
    for twin in project.outliners.filter(weights__contains=facts["sha256"]):
        outliner.learnt_patients.add(*twin.learnt_patients.all())
        outliner.learnt_images.add(*twin.learnt_images.all())
    # Checked before anything is stored, since a refusal takes back only rows.
    labels_to_sample(outliner, model.domain["kinds"], samples, facts["labels"])
    outliner.weights = storage.store_outliner(outliner, weights)
    outliner.save(update_fields=["weights"])
    model.outliner, model.outliner_labels = outliner, facts["sampled"]
    model.save(update_fields=["outliner", "outliner_labels"])


def _tidy(name: str) -> str:
    return " ".join(name.split())
