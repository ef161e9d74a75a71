from django.urls import path

from frontend.pages.cutouts import views

urlpatterns = [
    path("projects/<int:project_id>/cutouts/", views.gallery, name="cutouts"),
]
