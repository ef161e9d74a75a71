from django.urls import path

from frontend.pages.records import bulk, cohort, editing, lists, pages, similar_names, site_removal, sites

urlpatterns = [
    path("projects/<int:project_id>/cases/", lists.cases, name="cases"),
    path("projects/<int:project_id>/cases/edit/", bulk.cases, name="cases-edit"),
    path("projects/<int:project_id>/patients/", lists.patients, name="patients"),
    path("projects/<int:project_id>/patients/edit/", bulk.patients, name="patients-edit"),
    path("projects/<int:project_id>/patients/new/", editing.new_patient, name="patient-new"),
    path("projects/<int:project_id>/images/edit/", bulk.images, name="images-edit"),
    path("projects/<int:project_id>/slides/edit/", bulk.slides, name="slides-edit"),
    path("projects/<int:project_id>/cohort/", cohort.cohort, name="cohort"),
    path("projects/<int:project_id>/sites/", sites.sites, name="sites"),
    path("sites/<int:site_id>/", sites.rename, name="site-edit"),
    path("sites/<int:site_id>/merge/", site_removal.merge, name="site-merge"),
    path("sites/<int:site_id>/remove/", site_removal.remove, name="site-remove"),
    path("projects/<int:project_id>/similar-names/", similar_names.page, name="similar-names"),
    path("patients/<int:patient_id>/", pages.patient, name="patient"),
    path("patients/<int:patient_id>/edit/", editing.edit_patient, name="patient-edit"),
    path("patients/<int:patient_id>/erase/", editing.erase, name="patient-erase"),
    path("patients/<int:patient_id>/cases/new/", editing.new_case, name="case-new"),
    path("cases/<int:case_id>/", pages.case, name="case"),
    path("cases/<int:case_id>/edit/", editing.edit_case, name="case-edit"),
    path("images/<int:image_id>/edit/", editing.edit_image, name="image-edit"),
    path("images/<int:image_id>/move/", editing.move_image, name="image-move"),
    path("images/<int:image_id>/remove/", editing.remove, name="image-remove"),
]
