from django.urls import path

from frontend.pages.workspace import views

urlpatterns = [
    path("images/<int:image_id>/", views.workspace, name="image"),
]
