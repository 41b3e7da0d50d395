from django.urls import path

from documents.views.home import home
from documents.workplace import views

urlpatterns = [
    path("inbox/", home, name="inbox"),
    path("counts/", views.counts, name="counts"),
]
