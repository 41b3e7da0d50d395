from django.urls import path

from documents.fields.desk import views

urlpatterns = [
    path("fields/", views.queue, name="field-queue"),
    path("fields/next/", views.next_document, name="values-next"),
    path("value-checks/", views.checks, name="value-checks"),
    path("documents/<uuid:pk>/fields/", views.teach, name="field-teach"),
    path("documents/<uuid:pk>/values/", views.values, name="values"),
    path("documents/<uuid:pk>/values/approve/", views.approve, name="values-approve"),
    path("documents/<uuid:pk>/lessons/<int:number>/", views.lesson, name="lesson"),
]
