from django.urls import path

from frontend.pages.outliners import checking, proposing, teaching, views

urlpatterns = [
    path("projects/<int:project_id>/outliners/", views.outliners, name="outliners"),
    path("projects/<int:project_id>/outliners/new/", teaching.new, name="outliner-new"),
    path("projects/<int:project_id>/outliners/labels/", teaching.add_labels, name="outliner-labels"),
    path("projects/<int:project_id>/propose/", proposing.propose, name="propose"),
    path("projects/<int:project_id>/proposals/", checking.queue, name="proposals"),
    path("outliners/<int:outliner_id>/", views.outliner, name="outliner"),
    path("outliners/<int:outliner_id>/again/", teaching.again, name="outliner-again"),
    path("outliners/<int:outliner_id>/accept/", proposing.accept_unseen, name="outliner-accept"),
    path("outliners/<int:outliner_id>/take-back/", proposing.take_back, name="outliner-take-back"),
    path("outliners/<int:outliner_id>/delete/", views.delete, name="outliner-delete"),
    path("proposals/<int:proposal_id>/", checking.check, name="proposal"),
]
