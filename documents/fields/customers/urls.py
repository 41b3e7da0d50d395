from django.urls import path

from documents.views.home import home

urlpatterns = [
    path("customers/", home, name="customers"),
]
