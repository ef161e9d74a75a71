from django.urls import path

from frontend.pages.settings import project, views

urlpatterns = [
    path("projects/<int:project_id>/settings/", views.settings, name="settings"),
    path("projects/<int:project_id>/settings/presets/<slug:name>/", views.preset, name="drawing-preset"),
    path("projects/<int:project_id>/rename/", project.rename, name="project-rename"),
    path("projects/<int:project_id>/delete/", project.delete, name="project-delete"),
    path("projects/<int:project_id>/labels/new/", views.new_label, name="label-new"),
    path("labels/<int:label_id>/", views.edit_label, name="label-edit"),
    path("labels/<int:label_id>/retire/", views.retire, {"retired": True}, name="label-retire"),
    path("labels/<int:label_id>/restore/", views.retire, {"retired": False}, name="label-restore"),
]
