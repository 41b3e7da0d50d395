from django.urls import path

from documents.retention.schedule.views import common, editions, imports, moves, rules

urlpatterns = [
    path("schedule/", editions.schedule, name="schedule"),
    path("schedule/import/", imports.import_table, name="schedule-import"),
    path("schedule/<int:pk>/export.<str:format>", editions.export, name="schedule-export"),
    path("schedule/<int:pk>/retire/", editions.retire, name="schedule-retire"),
    path("schedule/<int:pk>/new/", rules.create, name="rule-new"),
    path("schedule/<int:pk>/move/", moves.equivalences, name="schedule-move"),
    path("schedule/counts/<int:pk>/", common.count_progress, name="schedule-count"),
    path("schedule/rules/<int:pk>/", rules.edit, name="rule"),
    path("schedule/rules/<int:pk>/delete/", rules.delete, name="rule-delete"),
]
