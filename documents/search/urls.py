from django.urls import path

from documents.search import views

urlpatterns = [
    path("selection/confirm/", views.confirm, name="selection-confirm"),
    path("selection/template/", views.set_template, name="selection-template"),
    path("selection/unit/", views.set_unit, name="selection-unit"),
    path("selection/unlock/", views.unlock, name="selection-unlock"),
    path("selection/export.<str:format>", views.export, name="selection-export"),
]
