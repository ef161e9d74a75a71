from django.urls import path

from frontend.pages.combinations import downloads, views

COHORT = "combined-cohorts/<int:cohort_id>"

urlpatterns = [
    path("projects/<int:project_id>/combinations/new/", views.new, name="combination-new"),
    path("combinations/<int:combination_id>/validate/", views.validate, name="combination-validate"),
    path(f"{COHORT}/", views.cohort_page, name="combined-cohort"),
    path(f"{COHORT}/resume/", views.resume, name="combined-resume"),
    path(f"{COHORT}/case/", views.case, name="combined-case"),
    path(f"{COHORT}/report.<slug:ending>", downloads.report, name="combined-report"),
    path(f"{COHORT}/files/<slug:key>.<slug:ending>", downloads.block, name="combined-file"),
]
