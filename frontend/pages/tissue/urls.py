from django.urls import path

from frontend.pages.tissue import layer, limiting, quality

urlpatterns = [
    path("images/<int:image_id>/tissue/", layer.tissue, name="tissue"),
    path("projects/<int:project_id>/slides/", quality.slides, name="slide-quality"),
    path("projects/<int:project_id>/slides/limit/", limiting.limit, name="slides-limit"),
]
