from django.urls import path

from frontend.pages.features import views

urlpatterns = [
    path("projects/<int:project_id>/features/", views.feature_sets, name="feature-sets"),
    path("features/<int:feature_set_id>/", views.feature_set, name="feature-set"),
    path("features/<int:feature_set_id>/export/", views.export, name="feature-set-export"),
    path("features/<int:feature_set_id>/delete/", views.delete, name="feature-set-delete"),
]
