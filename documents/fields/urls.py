from django.urls import path

from documents.fields import views

urlpatterns = [
    path("fields/<int:pk>/remove/", views.remove_field, name="field-remove"),
    path("fields/rules/<int:pk>/remove/", views.remove_rule, name="field-rule-remove"),
    path("documents/<uuid:pk>/fields/selection/", views.select, name="field-select"),
    path("classes/<int:pk>/fields/export/", views.export, name="field-export"),
]
