from django.urls import path

from documents.retention.groups import views

urlpatterns = [
    path("", views.groups, name="record-groups"),
    path("next/", views.next_group, name="record-group-next"),
    path("<slug:key>/", views.sheet, name="record-group"),
]
