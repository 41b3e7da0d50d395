from django.urls import path

from documents.fields.customers import views

urlpatterns = [
    path("customers/", views.look_up, name="customers"),
    path("customers/<uuid:pk>/", views.customer, name="customer"),
]
