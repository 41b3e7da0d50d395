"""Keep a value's indexed `key` and `rank` in step with its name, type and value, however it is written."""

from typing import Any, TypeVar

from django.db import models

from core.text import fold
from documents.fields.ranking import rank_of

BATCH = 500

Row = TypeVar("Row", bound=models.Model)


class NameKey(models.TextField):
    def pre_save(self, model_instance: Any, add: bool) -> str:
        model_instance.key = key = fold(model_instance.name)
        return key


class Rank(models.BinaryField):
    def pre_save(self, model_instance: Any, add: bool) -> bytes | None:
        model_instance.rank = rank = rank_of(model_instance.type, model_instance.value)
        return rank


class KeyedRows(models.QuerySet[Row]):
    def update(self, **columns: Any) -> int:
        if isinstance(columns.get("name"), str):
            columns["key"] = fold(columns["name"])
        if not columns.keys() & {"type", "value"}:
            return super().update(**columns)
        ids = list(self.values_list("pk", flat=True))
        count, stored = super().update(**columns), self.model._base_manager
        for start in range(0, len(ids), BATCH):
            rows = stored.filter(pk__in=ids[start : start + BATCH]).values_list("pk", "type", "value")
            stored.bulk_update([self.model(pk=pk, rank=rank_of(*held)) for pk, *held in rows], ["rank"])
        return count
