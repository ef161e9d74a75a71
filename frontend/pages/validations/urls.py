from django.urls import path

from frontend.pages.validations import views

urlpatterns = [
    path("experiments/<int:experiment_id>/validate/", views.new, name="validation-new"),
    path("validations/<int:validation_id>/", views.page, name="validation"),
    path("validations/<int:validation_id>/left-out.csv", views.left_out, name="validation-left-out"),
    path("validations/<int:validation_id>/resume/", views.resume, name="validation-resume"),
    path("validations/<int:validation_id>/delete/", views.delete, name="validation-delete"),
    path("validations/<int:validation_id>/sites/<int:site_id>/accept/", views.accept, name="site-accept"),
    path("accepted-sites/<int:acceptance_id>/withdraw/", views.withdraw, name="acceptance-withdraw"),
]
