from django.urls import path

from frontend.pages.studies import adjudication, cases, changes, consensus, views, wizard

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
    path(f"{STUDY}/cases/", cases.cases, name="study-cases"),
    path(f"{STUDY}/cases/<int:entry_id>/exclude/", cases.exclude, name="study-case-exclude"),
    path(f"{STUDY}/late-answers/", cases.late_answers, name="study-late"),
    path(f"{STUDY}/adjudicators/", adjudication.name, name="adjudicator-name"),
    path(f"{STUDY}/adjudicators/<int:user_id>/remove/", adjudication.remove, name="adjudicator-remove"),
    path("adjudication/", adjudication.own_studies, name="adjudicating"),
    path(f"{STUDY}/adjudication/", adjudication.overview, name="adjudication"),
    path(f"{STUDY}/adjudication/<int:entry_id>/", adjudication.case, name="adjudicate"),
    path(f"{STUDY}/consensus/", consensus.form, name="consensus"),
    path(f"{STUDY}/consensus/<int:version>/adopt/", consensus.adopt, name="consensus-adopt"),
]
