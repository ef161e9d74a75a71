from django.urls import path

from frontend.pages.fields import views

urlpatterns = [
    path("projects/<int:project_id>/fields/", views.fields, name="fields"),
    path("projects/<int:project_id>/fields/new/", views.new, name="field-new"),
    path("fields/<int:field_id>/", views.edit, name="field"),
    path("fields/<int:field_id>/retire/", views.retire, name="field-retire"),
]
