from django.urls import path

from frontend.pages.importing import past, views

urlpatterns = [
    path("projects/<int:project_id>/upload/", views.upload, name="upload"),
    path("imports/<int:batch_id>/", views.batch, name="batch"),
    path("imports/<int:batch_id>/sheet/", views.replace_sheet, name="batch-sheet"),
    path("imports/<int:batch_id>/again/", views.try_again, name="batch-again"),
    path("imports/<int:batch_id>/discard/", views.discard, name="batch-discard"),
    path("past-imports/<int:import_id>/", past.past_import, name="import"),
    path("past-imports/<int:import_id>/undo/", past.undo, name="import-undo"),
]
