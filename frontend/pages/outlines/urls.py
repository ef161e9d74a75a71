from django.urls import path

from frontend.pages.outlines import past_imports, views

urlpatterns = [
    path("imports/<int:batch_id>/outlines/", views.batch, name="outlines-batch"),
    path("projects/<int:project_id>/outline-imports/", past_imports.listed, name="outline-imports"),
    path("outline-imports/<int:outline_import_id>/", past_imports.one, name="outline-import"),
]
