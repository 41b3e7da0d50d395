from django.urls import path

from core.views.jobs import list_jobs as home

urlpatterns = [
    path("mailboxes/", home, name="mailboxes"),
]
