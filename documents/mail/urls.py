from django.urls import path

from documents.mail import views

urlpatterns = [
    path("messages/", views.to_check, name="messages-to-check"),
    path("documents/<uuid:pk>/message/checked/", views.checked, name="message-checked"),
    path("documents/<uuid:pk>/message/take/", views.take, name="message-take"),
    path("documents/<uuid:pk>/message/rows/", views.rows, name="message-rows"),
]
