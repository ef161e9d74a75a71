from django.urls import include, path

urlpatterns = [
    path("", include("frontend.pages.accounts.urls")),
    path("", include("frontend.pages.projects.urls")),
    path("", include("frontend.pages.images.urls")),
    path("", include("frontend.pages.exports.urls")),
    path("", include("frontend.pages.duplicates.urls")),
    path("", include("frontend.pages.records.urls")),
    path("", include("frontend.pages.outlines.urls")),
    path("", include("frontend.pages.importing.urls")),
    path("", include("frontend.pages.workspace.urls")),
    path("", include("frontend.pages.cutouts.urls")),
    path("", include("frontend.pages.settings.urls")),
    path("", include("frontend.pages.review.urls")),
    path("", include("frontend.pages.jobs.urls")),
    path("", include("frontend.pages.experiments.urls")),
    path("", include("frontend.pages.searches.urls")),
    path("", include("frontend.pages.inference.urls")),
    path("", include("frontend.pages.validations.urls")),
    path("", include("frontend.pages.studies.urls")),
    path("", include("frontend.pages.reading.urls")),
    path("", include("frontend.pages.results.urls")),
]
