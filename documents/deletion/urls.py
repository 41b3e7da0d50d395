from django.urls import path

from documents.deletion.views import bin, erasure

urlpatterns = [
    path("bin/", bin.contents, name="bin"),
    path("bin/restore/", bin.restore, name="bin-restore"),
    path("bin/erase/", erasure.erase, {"origin": "bin"}, name="bin-erase"),
    path("documents/<uuid:pk>/bin/", bin.move_one, name="document-bin"),
    path("selection/bin/", bin.move_selection, name="selection-bin"),
    path("person/", erasure.person, name="person"),
    path("person/erase/", erasure.erase, {"origin": "person"}, name="person-erase"),
    path("documents/<uuid:pk>/example/", erasure.make_example, name="confirm-example"),
]
