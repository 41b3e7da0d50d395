from django.urls import path

from documents.views.home import home

urlpatterns = [
    path("views/", home, name="saved-views"),
]
