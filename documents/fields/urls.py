from django.urls import path

from documents.fields import pages

urlpatterns = [
    path("fields/<int:pk>/remove/", pages.remove_field, name="field-remove"),
    path("fields/rules/<int:pk>/remove/", pages.remove_rule, name="field-rule-remove"),
    path("documents/<uuid:pk>/fields/selection/", pages.select, name="field-select"),
    path("classes/<int:pk>/fields/export/", pages.export, name="field-export"),
]
