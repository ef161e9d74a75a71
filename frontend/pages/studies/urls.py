from django.urls import path

from frontend.pages.studies import adjudication, changes, views, wizard

STUDY = "studies/<int:study_id>"

urlpatterns = [
    path("projects/<int:project_id>/studies/", views.studies, name="studies"),
    path("projects/<int:project_id>/studies/new/", wizard.new_study, name="study-new"),
    path(f"{STUDY}/design/<slug:name>/", wizard.step, name="study-step"),
    path(f"{STUDY}/preview/", wizard.preview, name="study-preview"),
    path(f"{STUDY}/open/", wizard.open_now, name="study-open"),
    path(f"{STUDY}/delete/", wizard.delete, name="study-delete"),
    path(f"{STUDY}/", views.study, name="study"),
    path(f"{STUDY}/close/", views.close, name="study-close"),
    path(f"{STUDY}/raters/", views.join, name="study-join"),
    path(f"{STUDY}/raters/<int:rater_id>/withdraw/", views.withdraw, name="study-withdraw"),
    path(f"{STUDY}/remind/", views.remind, name="study-remind"),
    path(f"{STUDY}/change/<slug:name>/", changes.change, name="study-change"),
    path(f"{STUDY}/adjudication/", adjudication.overview, name="adjudication"),
    path(f"{STUDY}/adjudication/<int:entry_id>/", adjudication.case, name="adjudicate"),
    path(f"{STUDY}/consensus/", adjudication.consensus, name="consensus"),
    path(f"{STUDY}/consensus/<int:version>/adopt/", adjudication.adopt, name="consensus-adopt"),
]
