from django.urls import path

from frontend.pages.projects import audit_trail, people, views

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/new/", views.new_project, name="project-new"),
    path("projects/<int:project_id>/", views.overview, name="project"),
    path("projects/<int:project_id>/people/", people.people, name="people"),
    path("members/<int:membership_id>/", people.member, name="member"),
    path("members/<int:membership_id>/remove/", people.remove_member, name="member-remove"),
    path("invitations/<int:invitation_id>/withdraw/", people.withdraw_invitation, name="invitation-withdraw"),
    path("projects/<int:project_id>/two-step/", people.require_totp, name="require-totp"),
    path("projects/<int:project_id>/audit/", audit_trail.audit_trail, name="audit"),
]
