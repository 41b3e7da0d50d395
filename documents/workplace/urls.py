from django.urls import path

from documents.workplace import views

urlpatterns = [
    path("inbox/", views.inbox, name="inbox"),
    path("inbox/next/", views.next_item, name="inbox-next"),
    path("counts/", views.counts, name="counts"),
]
