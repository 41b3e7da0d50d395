from django.urls import path

from documents.deletion import views

urlpatterns = [
    path("documents/<uuid:pk>/example/", views.make_example, name="confirm-example"),
]
