from django.urls import path

from documents.inflow import views

urlpatterns = [
    path("upload/plan/", views.plan, name="upload-plan"),
    path("upload/zip/", views.upload_zip, name="upload-zip"),
    path("upload/zip/<int:pk>/", views.zip_run, name="upload-zip-run"),
]
