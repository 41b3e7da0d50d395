from django.urls import path

from documents.views.detail import document
from documents.views.home import home

urlpatterns = [
    path("customers/", home, name="customers"),
    path("customers/<uuid:pk>/", document, name="customer"),
]
