from django.urls import path

from documents.bundles import views

urlpatterns = [
    path("bundles/", views.suspected, name="bundles"),
    path("bundles/<uuid:pk>/", views.split, name="bundle-split"),
    path("bundles/<uuid:pk>/dismiss/", views.dismiss, name="bundle-dismiss"),
    path("bundles/<uuid:pk>/undo/", views.undo, name="bundle-undo"),
    path("bundles/<uuid:pk>/pages/<int:number>/", views.sheet, name="bundle-page"),
]
