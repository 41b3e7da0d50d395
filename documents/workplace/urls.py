from django.urls import path

from documents.views.home import home

urlpatterns = [
    path("inbox/", home, name="inbox"),
]
