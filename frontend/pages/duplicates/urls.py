from django.urls import path

from frontend.pages.duplicates import views

urlpatterns = [
    path("projects/<int:project_id>/duplicates/", views.duplicates, name="duplicates"),
    path("duplicates/<int:pair_id>/", views.resolve, name="duplicate-resolve"),
]
