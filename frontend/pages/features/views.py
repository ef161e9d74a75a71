from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.models import Export, Part
from annotations.models.exports import FEATURE_PARTS
from annotations.services.records.sightings import record_sightings
from classifier.models import FeatureSet, SlideFeatures
from classifier.services.features.deletion import deletions_of, start_deletion
from classifier.services.features.exporting import (
    Incomplete,
    exports_of,
    is_too_large_alone,
    start_export,
    tiles_to_export,
)
from classifier.services.features.listing import latest_of_each_image, stored_sets
from classifier.services.features.stored import StoredSlide
from frontend.pages.abilities import abilities
from oralsite.jobs.models import Job
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE, MANAGE, SEE_RESULTS
from oralsite.refusal import Refusal

PAGE_SIZE = 50


def feature_sets(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, SEE_RESULTS), pk=project_id)
    sets = stored_sets(SlideFeatures.objects.visible_to(user).filter(image__project=project))
    jobs = Job.objects.visible_to(user)
    rows = [(one, (jobs & deletions_of(one.feature_set)).first()) for one in sets]
    return render(request, "features/list.html", _context(request, project) | {"rows": rows})


def feature_set(request: HttpRequest, feature_set_id: int) -> HttpResponse:
    chosen = get_object_or_404(FeatureSet.objects.visible_to(request.user), pk=feature_set_id)
    slides = SlideFeatures.objects.visible_to(request.user).filter(feature_set=chosen)
    if not (totals := stored_sets(slides)):
        return redirect("feature-sets", chosen.encoder.project_id)
    # Those that need a look come first.
    listed = latest_of_each_image(slides).select_related("image__case").order_by("-damaged_tiles", "image")
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    record_sightings(request.user, [slide.image.case for slide in page])  # names often hold the diagnosis
    context = {
        "stored": totals[0],
        "page": page,
        "rows": [(slide, _why_left_out(slide), is_too_large_alone(slide)) for slide in page],
        "exports": (Export.objects.visible_to(request.user) & exports_of(chosen)).select_related(
            "site", "job"
        ),
        "own_site": signed_in(request).memberships.get(project=chosen.encoder.project_id).site,
        "sites": Site.objects.filter(pk__in=slides.values("image__case__patient__site")),
    }
    return render(request, "features/set.html", _context(request, chosen.encoder.project) | context)


@require_POST
def export(request: HttpRequest, feature_set_id: int) -> HttpResponse:
    chosen = get_object_or_404(FeatureSet.objects.visible_to(request.user, CURATE), pk=feature_set_id)
    sites = Site.objects.visible_to(request.user, CURATE).filter(project=chosen.encoder.project_id)
    layouts = forms.ChoiceField(choices=[(one.value, one.label) for one in FEATURE_PARTS])
    try:
        start_export(
            feature_set=chosen,
            layout=Part(layouts.clean(request.POST.get("layout"))),
            site=forms.ModelChoiceField(sites, required=False).clean(request.POST.get("site")),
            actor=signed_in(request),
        )
    except forms.ValidationError as error:
        messages.error(request, error.messages[0])
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("feature-set", chosen.pk)


@require_POST
def delete(request: HttpRequest, feature_set_id: int) -> HttpResponse:
    chosen = get_object_or_404(FeatureSet.objects.visible_to(request.user, MANAGE), pk=feature_set_id)
    try:
        start_deletion(feature_set=chosen, actor=signed_in(request))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("feature-sets", chosen.encoder.project_id)


def _context(request: HttpRequest, project: Project) -> dict[str, object]:
    can = abilities(signed_in(request), project)
    return {"project": project, "can": can, "tab": "models" if can.see_results else "exports"}


def _why_left_out(slide: SlideFeatures) -> str:
    try:
        tiles_to_export(StoredSlide(slide))
    except Incomplete as reason:
        return str(reason)
    return ""
