from django.urls import include, path

urlpatterns = [
    path("", include("documents.retention.views.urls")),
    path("", include("documents.retention.custody.urls")),
    path("", include("documents.retention.schedule.urls")),
    path("", include("documents.retention.history.urls")),
    path("", include("documents.retention.modelling.urls")),
    path("groups/", include("documents.retention.groups.urls")),
    path("dossiers/", include("documents.retention.dossiers.urls")),
    path("disposal/", include("documents.retention.disposal.urls")),
]
