from django.urls import path

from documents.handover.views import duplicates, exports, profiles

urlpatterns = [
    path("exports/", exports.show, name="exports"),
    path("exports/first/", exports.export_new, name="export-first"),
    path("exports/<uuid:export>/", exports.download, name="export-download"),
    path("exports/withdrawn/", exports.withdrawn, name="exports-withdrawn"),
    path("exports/profiles/", profiles.list_profiles, name="export-profiles"),
    path("exports/profiles/new/", profiles.add_profile, name="export-profile-add"),
    path("exports/profiles/<int:pk>/", profiles.change_profile, name="export-profile"),
    path("exports/profiles/<int:pk>/export/", exports.export_new, name="export-new"),
    path("exports/profiles/<int:pk>/remove/", profiles.remove_profile, name="export-profile-remove"),
    path("documents/<uuid:pk>/readiness/", exports.card, name="readiness"),
    path("duplicates/", duplicates.list_duplicates, name="duplicates"),
    path("duplicates/<uuid:pk>/", duplicates.compare, name="duplicate"),
    path("duplicates/<uuid:pk>/answer/", duplicates.answer, name="duplicate-answer"),
    path("duplicates/keys/", duplicates.list_keys, name="duplicate-keys"),
    path("duplicates/keys/<int:pk>/", duplicates.set_key, name="duplicate-key"),
]
