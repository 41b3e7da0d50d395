from django.urls import path

from documents.curation.views import caution, examples, mislabels, rebuilds

urlpatterns = [
    path("base/", examples.classes, name="base"),
    path("base/export/<slug:format>/", examples.export, name="base-export"),
    path("base/classes/<int:pk>/", examples.examples, name="base-class"),
    path("base/examples/<uuid:pk>/remove/", examples.remove, name="remove-example"),
    path("base/mislabels/", mislabels.mislabels, name="mislabels"),
    path("base/mislabels/start/", mislabels.start, name="mislabels-start"),
    path("base/mislabels/export/<slug:format>/", mislabels.export, name="mislabels-export"),
    path("base/rebuilds/", rebuilds.rebuilds, name="rebuilds"),
    path("base/rebuilds/<int:pk>/cancel/", rebuilds.cancel, name="rebuild-cancel"),
    path("base/rebuilds/export/<slug:format>/", rebuilds.export, name="rebuilds-export"),
    path("caution/", caution.caution, name="caution"),
    path("caution/measure/", caution.measure, name="trade-start"),
    path("caution/export/<slug:table>/<slug:format>/", caution.export, name="caution-export"),
]
