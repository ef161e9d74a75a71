from dataclasses import fields
from typing import Any

from django import template

from classifier.plans.presets import PATCH_PRESET, find_preset

register = template.Library()


@register.simple_tag
def patch_settings() -> dict[str, Any]:
    """Training's own defaults and limits, so that the preview starts from them."""
    plan = find_preset(PATCH_PRESET).plan
    return {
        field.name: {"value": getattr(plan, field.name), "limits": field.metadata["setting"].limits}
        for field in fields(plan)
        if field.name in ("size", "stride", "share")
    }
