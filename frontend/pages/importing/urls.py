from django.urls import path

from frontend.pages.importing import views

urlpatterns = [
    path("projects/<int:project_id>/upload/", views.upload, name="upload"),
    path("imports/<int:batch_id>/", views.batch, name="batch"),
    path("imports/<int:batch_id>/sheet/", views.replace_sheet, name="batch-sheet"),
    path("imports/<int:batch_id>/again/", views.try_again, name="batch-again"),
    path("imports/<int:batch_id>/discard/", views.discard, name="batch-discard"),
]
