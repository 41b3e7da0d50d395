from django.urls import path

from documents.mailboxes import views

urlpatterns = [
    path("mailboxes/", views.list_mailboxes, name="mailboxes"),
    path("mailboxes/new/", views.edit_mailbox, name="mailbox-new"),
    path("mailboxes/callback/", views.finish_authorising, name="mailbox-callback"),
    path("mailboxes/<int:pk>/", views.show_mailbox, name="mailbox"),
    path("mailboxes/<int:pk>/edit/", views.edit_mailbox, name="mailbox-edit"),
    path("mailboxes/<int:pk>/act/", views.act, name="mailbox-act"),
    path("mailboxes/<int:pk>/authorise/", views.authorise, name="mailbox-authorise"),
]
