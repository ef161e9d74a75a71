from django.urls import path

from frontend.pages.images import gallery

urlpatterns = [
    path("projects/<int:project_id>/images/", gallery.gallery, name="images"),
]
