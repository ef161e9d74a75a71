from django.urls import path

from frontend.pages.predictions import views

urlpatterns = [path("projects/<int:project_id>/experiments/import/", views.page, name="predictions-import")]
