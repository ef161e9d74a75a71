from django.urls import path

from frontend.images import gallery

urlpatterns = [
    path("projects/<int:project_id>/images/", gallery.gallery, name="images"),
]
