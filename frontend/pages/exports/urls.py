from django.urls import path

from frontend.pages.exports import archives, views

urlpatterns = [
    path("projects/<int:project_id>/exports/", views.exports, name="exports"),
    path("exports/<int:export_id>/delete/", views.delete, name="export-delete"),
    path("imports/<int:batch_id>/archive/", archives.archive_batch, name="archive-batch"),
]
