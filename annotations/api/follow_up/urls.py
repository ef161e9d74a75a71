from django.urls import path

from annotations.api.follow_up import cases, imports, versions

OF_PROJECT = "projects/<int:project_id>/follow-up/"
OF_CASE = "cases/<int:case_id>/follow-up/"

urlpatterns = [
    path(OF_PROJECT, cases.FollowUpList.as_view(), name="api-follow-ups"),
    path(f"{OF_PROJECT}imports/", imports.ImportFollowUp.as_view(), name="api-follow-up-import"),
    path(f"{OF_PROJECT}versions/", versions.Versions.as_view(), name="api-follow-up-versions"),
    path(OF_CASE, cases.CaseFollowUp.as_view(), name="api-follow-up"),
    path(f"{OF_CASE}revisions/", cases.Revisions.as_view(), name="api-follow-up-revisions"),
]
