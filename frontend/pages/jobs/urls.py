from django.urls import path

from frontend.pages.jobs import views

urlpatterns = [
    path("jobs/<int:job_id>/progress/", views.progress, name="job-progress"),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="job-cancel"),
]
