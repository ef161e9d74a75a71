"""What a lead asks of a combination, and how commands and routes name it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotations.models import FollowUpVersion
from annotations.services.follow_up.at_risk import Endpoint, RiskRule, carcinoma_among
from annotations.sheets.text import folded
from classifier.models import Predictor
from classifier.services.datasets.declarations import sites_named
from classifier.services.predictors.origins import predictor_named
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Request:
    """With a horizon it predicts the risk, and otherwise the diagnosis. Without sites, it takes all."""

    models: Sequence[Predictor] = ()
    fields: Sequence[str] = ()
    sites: Sequence[Site] = ()
    horizon_years: float | None = None
    rule: RiskRule | None = None
    version: FollowUpVersion | None = None
    name: str = ""


def request_by_name(
    project: Project,
    *,
    experiments: Sequence[object] = (),
    fields: Sequence[str] = (),
    sites: Sequence[str] = (),
    name: str = "",
    horizon: float | None = None,
    endpoint: str | None = None,
    window: float | None = None,
    carcinoma: Sequence[str] | None = None,
    follow_up: str | None = None,
) -> Request:
    if horizon is None and any(one is not None for one in (endpoint, window, carcinoma, follow_up)):
        raise Refusal(_("Those options are for a model of risk. Give its horizon too."))
    rule = RiskRule(
        carcinoma_among(project.scale) if carcinoma is None else tuple(carcinoma),
        RiskRule.window_months if window is None else window,
        Endpoint(endpoint or RiskRule.endpoint),
    )
    models = [predictor_named(project, str(one)) for one in experiments]
    return Request(
        models, fields, sites_named(project, sites), horizon, rule, version_named(project, follow_up), name
    )


def version_named(project: Project, wanted: str | None) -> FollowUpVersion | None:
    """By its name, or else its number."""
    if not wanted:
        return None
    versions = list(project.follow_up_versions.all())
    named = {str(one.number): one for one in versions} | {folded(one.name): one for one in versions}
    if folded(wanted) not in named:
        raise Refusal(
            _("“%(name)s” names no version of this project's follow-up. Versions: %(names)s.")
            % {"name": wanted, "names": ", ".join(map(str, versions)) or _("none")}
        )
    return named[folded(wanted)]
