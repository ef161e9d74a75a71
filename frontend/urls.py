from django.urls import include, path

urlpatterns = [
    path("", include("frontend.accounts.urls")),
    path("", include("frontend.projects.urls")),
    path("", include("frontend.images.urls")),
    path("", include("frontend.exports.urls")),
    path("", include("frontend.duplicates.urls")),
    path("", include("frontend.records.urls")),
    path("", include("frontend.outlines.urls")),
    path("", include("frontend.importing.urls")),
    path("", include("frontend.workspace.urls")),
    path("", include("frontend.cutouts.urls")),
    path("", include("frontend.settings.urls")),
    path("", include("frontend.review.urls")),
    path("", include("frontend.jobs.urls")),
    path("", include("frontend.experiments.urls")),
    path("", include("frontend.searches.urls")),
    path("", include("frontend.inference.urls")),
    path("", include("frontend.studies.urls")),
    path("", include("frontend.reading.urls")),
    path("", include("frontend.results.urls")),
]
