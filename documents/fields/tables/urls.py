from django.urls import path

from documents.fields.tables import views

urlpatterns = [
    path("tables/<int:pk>/remove/", views.remove_table, name="table-remove"),
    path("tables/rules/<int:pk>/remove/", views.remove_rule, name="table-rule-remove"),
    path("documents/<uuid:pk>/tables/", views.teach, name="table-teach"),
    path("documents/<uuid:pk>/tables/columns/", views.columns, name="table-columns"),
    path("documents/<uuid:pk>/tables/rows/", views.rows, name="table-rows"),
    path("documents/<uuid:pk>/tables/edit/", views.edit, name="table-edit"),
    path("classes/<int:pk>/tables/export/", views.export, name="table-export"),
]
