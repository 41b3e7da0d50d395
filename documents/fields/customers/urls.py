from django.urls import path

from documents.views.detail import document
from documents.views.home import home

urlpatterns = [
    path("customers/", home, name="customers"),
    path("documents/<uuid:pk>/customer/", document, name="customer"),
]
