from django.urls import path

from documents.supervision.views import supervise

urlpatterns = [
    path("supervision/", supervise, name="supervision"),
]
