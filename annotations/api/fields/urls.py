from django.urls import path

from annotations.api.fields import views

urlpatterns = [
    path("projects/<int:project_id>/fields/", views.Fields.as_view(), name="api-fields"),
    path("projects/<int:project_id>/extra-columns/", views.ExtraColumns.as_view(), name="api-extra-columns"),
    path("fields/<int:field_id>/", views.FieldDetail.as_view(), name="api-field"),
    path("fields/<int:field_id>/unfit/", views.UnfitValues.as_view(), name="api-field-unfit"),
]
