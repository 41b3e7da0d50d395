from django.urls import path

from documents.fields.doctypes import views

urlpatterns = [
    path("document-types/", views.type_list, name="doctypes"),
    path("document-types/add/", views.add_type, name="doctype-add"),
    path("document-types/<int:pk>/", views.type_page, name="doctype"),
    path("document-types/<int:pk>/change/", views.change_type, name="doctype-change"),
    path("document-types/<int:pk>/members/", views.change_member, name="doctype-member"),
    path("document-types/<int:pk>/roles/", views.change_roles, name="doctype-roles"),
    path("document-types/<int:pk>/checks/", views.change_check, name="doctype-check"),
    path("classes/<int:pk>/document-type/", views.choose, name="doctype-choose"),
]
