"""A request for an experiment: a preset or an earlier experiment, and the settings that differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from classifier.models import Predictor, Split
from classifier.plans.presets import PRESETS
from classifier.plans.recipes import SETTINGS, Plan
from classifier.plans.search.design import LISTS
from classifier.plans.settings import Setting
from classifier.services.datasets.planning import copy_plan, make_plan
from classifier.services.predictors.origins import plan_of, require_training
from oralsite.api.base import strictly_valid
from oralsite.projects.models import Project

FIELDS: dict[type, Any] = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
}


class SettingsSerializer(serializers.Serializer):
    """Checks the types. The plan checks the values."""

    settings: Mapping[str, Setting] = SETTINGS

    def get_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name, setting in self.settings.items():
            common: dict[str, Any] = {"required": False, "help_text": f"The {setting.help_text}."}
            if isinstance(setting.default, tuple):
                child = serializers.IntegerField() if name in LISTS else serializers.CharField()
                fields[name] = serializers.ListField(child=child, **common)
            else:
                fields[name] = FIELDS.get(type(setting.default), serializers.CharField)(**common)
        return fields


class ExperimentRequestSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120, allow_blank=True, default="")
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    copy_of = serializers.IntegerField(required=False, help_text="An experiment to take the settings of.")
    folds_of = serializers.IntegerField(required=False, help_text="An experiment to take the folds of.")
    settings = SettingsSerializer(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "preset" in attrs and "copy_of" in attrs:
            raise serializers.ValidationError(_("Give either preset or copy_of."))
        return attrs


@dataclass(frozen=True)
class ExperimentRequest:
    name: str
    plan: Plan
    split: Split | None


def experiment_requested(request: Request, project: Project) -> ExperimentRequest:
    given = strictly_valid(ExperimentRequestSerializer(data=request.data))
    earlier = Predictor.objects.visible_to(request.user).filter(project=project)
    options = given.get("settings", {})
    if "copy_of" in given:
        original = get_object_or_404(earlier, pk=given["copy_of"])
        plan = copy_plan(project, plan_of(original), original.domain.get("kinds", []), **options)
    else:
        plan = make_plan(project, given.get("preset"), **options)
    split = (
        require_training(get_object_or_404(earlier, pk=given["folds_of"])).split
        if "folds_of" in given
        else None
    )
    return ExperimentRequest(given["name"], plan, split)
