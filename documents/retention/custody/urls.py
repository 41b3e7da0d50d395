from django.urls import path

from documents.retention.custody.views import due, fields, holds, record

urlpatterns = [
    path("due/", due.due, name="due"),
    path("due/export.<str:format>", due.export, name="due-export"),
    path("due/act/", due.act_on_due, name="due-act"),
    path("due/<uuid:pk>/", record.custody, name="custody"),
    path("selection/", due.act_on_search, name="selection-retention"),
    path("holds/", holds.holds, name="holds"),
    path("holds/place/", holds.place, name="hold-place"),
    path("holds/waiting/", holds.waiting, name="holds-waiting"),
    path("holds/<int:pk>/", holds.hold, name="hold"),
    path("holds/<int:pk>/release/", holds.release, name="hold-release"),
    path("fields/", fields.field_uses, name="field-uses"),
]
