from django.urls import path

from documents.scans import views

urlpatterns = [path("documents/<uuid:pk>/recognise/", views.recognise, name="recognise")]
