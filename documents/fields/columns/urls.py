from django.urls import path

from documents.fields.columns import pages, views

urlpatterns = [
    path("documents/", pages.documents, name="documents"),
    path("documents/rows/", pages.finished_rows, name="finished-rows"),
    path("views/", views.saved_views, name="saved-views"),
    path("views/save/", views.save, name="view-save"),
    path("views/<int:pk>/update/", views.update, name="view-update"),
    path("views/<int:pk>/rename/", views.rename, name="view-rename"),
    path("views/<int:pk>/delete/", views.delete, name="view-delete"),
]
