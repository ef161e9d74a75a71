from django.urls import path

from frontend.pages.searches import views

urlpatterns = [
    path("projects/<int:project_id>/searches/new/", views.new, name="search-new"),
    path("searches/<int:search_id>/", views.detail, name="search"),
    path("searches/<int:search_id>/resume/", views.resume, name="search-resume"),
]
