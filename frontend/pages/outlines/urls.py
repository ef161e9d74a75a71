from django.urls import path

from frontend.pages.outlines import views

urlpatterns = [path("imports/<int:batch_id>/outlines/", views.batch, name="outlines-batch")]
