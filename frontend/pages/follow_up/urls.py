from django.urls import path

from frontend.pages.follow_up import editing, importing, overview

urlpatterns = [
    path("projects/<int:project_id>/follow-up/", overview.overview, name="follow-up"),
    path("projects/<int:project_id>/follow-up/import/", importing.page, name="follow-up-import"),
    path("projects/<int:project_id>/follow-up/template.xlsx", overview.template, name="follow-up-template"),
    path("cases/<int:case_id>/follow-up/", editing.edit, name="follow-up-edit"),
]
