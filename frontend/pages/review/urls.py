from django.urls import path

from frontend.pages.review import leading, progress, queues

urlpatterns = [
    path("projects/<int:project_id>/queue/", queues.own_queue, name="queue"),
    path("projects/<int:project_id>/review/", queues.review_queue, name="review"),
    path("projects/<int:project_id>/review/imported/", queues.approve_all_imported, name="review-imported"),
    path("projects/<int:project_id>/review/progress/", progress.progress, name="review-progress"),
    path("projects/<int:project_id>/review/tasks/", progress.tasks, name="review-tasks"),
    path("projects/<int:project_id>/review/tasks/move/", leading.move, name="review-move"),
    path("projects/<int:project_id>/review/assign/", leading.assign_images, name="review-assign"),
    path("projects/<int:project_id>/review/settings/", leading.rules, name="review-settings"),
]
