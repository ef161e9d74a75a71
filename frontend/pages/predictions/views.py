from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from classifier.access import whole_projects
from classifier.sheets.layout import MOST_ROWS
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.predictions.forms import PredictionsForm
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE

MOST_LISTED = 500  # rows for each reason


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    """htmx sends the form, so that the chosen file outlasts an error."""
    project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
    form = PredictionsForm(request.POST or None, request.FILES or None, project=project)
    previewing = "preview" in request.GET
    if form.is_valid() and not previewing:
        with refusals_shown_on(form):
            done = form.save(signed_in(request))
            counts = {"rows": len(done.plan.rows), "others": sum(done.model.left_out.values())}
            messages.success(request, _("Rows imported: %(rows)d. Left out: %(others)d.") % counts)
            address = reverse("experiment", args=[done.model.pk])
            if "HX-Request" in request.headers:
                return HttpResponse(headers={"HX-Redirect": address})
            return redirect(address)
    context = {"project": project, "tab": "models", "form": form, "previewing": previewing}
    context |= {"most_rows": f"{MOST_ROWS:,}", "most_listed": MOST_LISTED}
    return render(request, "predictions/import.html", context)
