from django.urls import path

from documents.inflow import upload
from documents.views import classes, decisions, detail, home, images, reads, terms, units

urlpatterns = [
    path("", home.home, name="home"),
    path("upload/", upload.upload, name="upload"),
    path("documents/<uuid:pk>/", detail.document, name="document"),
    path("documents/<uuid:pk>/ready/", detail.ready, name="ready"),
    path("documents/<uuid:pk>/describe/", detail.describe, name="describe"),
    path("documents/<uuid:pk>/retry/", detail.retry, name="retry"),
    path("documents/<uuid:pk>/unlock/", detail.unlock, name="unlock"),
    path("documents/<uuid:pk>/download/", detail.download, name="download"),
    path("documents/<uuid:pk>/thumbnail/", images.thumbnail, name="thumbnail"),
    path("documents/<uuid:pk>/pages/<int:number>/", images.page, name="page"),
    path("documents/<uuid:pk>/pages/<int:number>/highlights/", images.highlights, name="highlights"),
    path("documents/<uuid:pk>/tile/", images.tile, name="tile"),
    path("documents/<uuid:pk>/upcoming/", decisions.upcoming, name="upcoming"),
    path("documents/<uuid:pk>/terms/", terms.terms, name="terms"),
    path("documents/<uuid:pk>/terms/change/", terms.change, name="change-terms"),
    path("documents/<uuid:pk>/decide/", decisions.decide, name="decide"),
    path("decisions/<int:pk>/undo/", decisions.undo, name="undo"),
    path("review/", decisions.review, name="review"),
    path("classes/", classes.classes, name="classes"),
    path("classes/search/", classes.search, name="class-search"),
    path("reads/", reads.reads, name="reads"),
    path("units/", units.units, name="units"),
    path("units/<int:pk>/", units.unit, name="unit"),
    path("units/<int:pk>/remove/", units.remove, name="unit-remove"),
]
