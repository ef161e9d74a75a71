from django.urls import path

from frontend.pages.results import case, downloads, views

STUDY = "studies/<int:study_id>"

urlpatterns = [
    path(f"{STUDY}/results/", views.results, name="results"),
    path(f"{STUDY}/results/cases/<int:entry_id>/", case.case, name="results-case"),
    path(f"{STUDY}/results/<slug:section>/", views.results, name="results-tab"),
    # Under api/, where a token counts too.
    path(
        f"api/{STUDY}/results/<slug:section>/<slug:key>.<slug:ending>", downloads.block, name="results-file"
    ),
    path(f"api/{STUDY}/report.<slug:ending>", downloads.report, name="results-report"),
]
