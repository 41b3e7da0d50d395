from django.urls import include, path

from documents.retention.protection import views as protection
from documents.retention.views import lists, queue

urlpatterns = [
    path("queue/", queue.next_record, name="retention"),
    path("queue/<uuid:pk>/", queue.record, name="record"),
    path("queue/<uuid:pk>/suggestion/", queue.suggestion, name="record-suggestion"),
    path("queue/<uuid:pk>/card/", queue.card, name="record-card"),
    path("queue/rules/", queue.search, name="record-rule-search"),
    path("queue/undo/<uuid:batch>/", queue.undo, name="retention-undo"),
    path("questions/", protection.questions, name="questions"),
    path("questions/answer/", protection.matter, name="question"),
    path("records/", lists.records, name="records"),
    path("templates/", lists.class_rules, name="class-rules"),
    path("templates/<int:pk>/withdraw/", lists.withdraw, name="class-rule-withdraw"),
    path("", include("documents.retention.custody.urls")),
    path("", include("documents.retention.schedule.urls")),
    path("", include("documents.retention.history.urls")),
    path("", include("documents.retention.modelling.urls")),
    path("groups/", include("documents.retention.groups.urls")),
    path("dossiers/", include("documents.retention.dossiers.urls")),
    path("disposal/", include("documents.retention.disposal.urls")),
]
