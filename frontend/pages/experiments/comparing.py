"""Several models side by side, each paired with one of them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.access import whole_projects
from classifier.models import Predictor, Unit
from classifier.plans.outputs import Output
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.predictors.comparing import Pairing, pair
from classifier.services.predictors.origins import provider_of, training_of
from frontend.reporting.numbers import digits
from frontend.reporting.plan_words import described, label_of
from frontend.reporting.training_record import flops_in_words, protocol_in_words
from oralsite.projects.roles import SEE_RESULTS
from oralsite.refusal import Refusal

MOST_COMPARED = 6


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, SEE_RESULTS), pk=project_id)
    finished = Predictor.objects.visible_to(request.user).finished().filter(project=project)
    ticked = request.GET.getlist("id")
    try:
        chosen = [one for one in finished.order_by("pk") if str(one.pk) in ticked]
        if not 2 <= len(chosen) <= MOST_COMPARED:
            raise Refusal(_("Tick from 2 to %(most)d finished models to compare.") % {"most": MOST_COMPARED})
        against = next((one for one in chosen if str(one.pk) == request.GET.get("against")), chosen[0])
        pairings = [pair(one, against) for one in chosen if one != against]
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("experiments", project.pk)
    own = [provider_of(one).cohorts()[0] for one in chosen]
    never_tested = [one.dataset.outliner_patients if one.dataset else 0 for one in own]
    context = {
        "project": project,
        "tab": "models",
        "chosen": chosen,
        "against": against,
        "pairings": [(one, _sentence(one), _places(one)) for one in pairings],
        "widened": any(one.tried > 2 for one in pairings),
        "own": own,
        "thresholds": [
            None if provider_of(one.predictor).output is Output.CALL else one.point.threshold for one in own
        ],
        "any_tissue": any(one.headline.tissue for one in own),
        "any_count": any(one.headline.count for one in own),
        "never_tested": never_tested if any(never_tested) else [],
        "differences": _differences(chosen),
    }
    return render(request, "experiments/compare.html", context)


def _sentence(pairing: Pairing) -> str:
    found = pairing.simultaneous
    if found.low is None or found.high is None:
        text = _("“%(one)s” and “%(other)s” share too few held-out calls to be compared.")
    elif found.low > 0:
        text = _("“%(one)s” is ahead of “%(other)s” by %(points)s points.")
    elif found.high < 0:
        text = _("“%(one)s” is behind “%(other)s” by %(points)s points.")
    else:
        text = _("It is not clear whether “%(one)s” or “%(other)s” is better.")
    shared = {
        Unit.CASE: ngettext("Both called the same %(n)d case.", "Both called the same %(n)d cases.", found.n),
        Unit.IMAGE: ngettext(
            "Both called the same %(n)d image.", "Both called the same %(n)d images.", found.n
        ),
        Unit.REGION: ngettext(
            "Both called the same %(n)d region.", "Both called the same %(n)d regions.", found.n
        ),
    }
    values = {
        "one": pairing.experiment,
        "other": pairing.against,
        "points": digits(abs(found.value or 0)),
        "n": found.n,
    }
    return " ".join(one % values for one in (text, shared[pairing.unit]))


def _places(pairing: Pairing) -> list[str]:
    """Of the interval's start, value and end, in percent of an axis from −100 to 100 points."""
    found = pairing.simultaneous
    return [f"{50 + 50 * one:.1f}" for one in (found.low, found.value, found.high) if one is not None]


def _differences(predictors: list[Predictor]) -> list[tuple[str, list[str]]]:
    """Only the facts in which they differ."""
    each = [_facts(one) for one in predictors]
    titles = dict.fromkeys(title for facts in each for title in facts)
    rows = [(title, [facts.get(title, "") for facts in each]) for title in titles]
    return [(title, values) for title, values in rows if len(set(values)) > 1]


def _facts(predictor: Predictor) -> dict[str, str]:
    facts = {_("Origin"): predictor.get_origin_display()}
    if (experiment := training_of(predictor)) is None:
        return facts
    plan = experiment.plan
    facts |= {label_of(name): value for name, value in described(plan).items()}
    facts[label_of("protocol")] = protocol_in_words(plan, experiment.split.fold_count)
    facts[_("Dataset")] = experiment.dataset.sha256[:12]
    if (origins := RegionOrigins.of(experiment.dataset)).any_proposed:
        facts[_("Regions proposed by")] = ", ".join(map(str, origins.outliners)) or _("not recorded")
    if cost := (experiment.environment or {}).get("cost"):
        facts[_("Work for one sample or tile")] = flops_in_words(cost["flops"])
    return facts
