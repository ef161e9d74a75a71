from django.urls import path

from frontend.pages.inference import loading, views

urlpatterns = [
    path("projects/<int:project_id>/experiments/load/", loading.page, name="model-load"),
    path("experiments/<int:experiment_id>/use/", views.use, name="model-use"),
    path("runs/<int:run_id>/", views.run, name="run"),
    path("runs/<int:run_id>/resume/", views.resume, name="run-resume"),
    path("api/runs/<int:run_id>/calls.csv", views.sheet, name="run-sheet"),
    path("findings/<int:finding_id>/", views.finding, name="finding"),
]
