"""Caching texts' vectors in each worker's memory. They are never stored."""

import uuid
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from django.db.models import QuerySet
from scipy.sparse import csr_matrix

from documents.retention.models import Record
from documents.retention.records import redacted_texts
from models_registry.text.vectors import COLUMNS, vectorise

READ_AT_ONCE = 500


class VectorCache:
    def __init__(self, read: Callable[[Sequence[Any]], Iterable[tuple[Any, str]]]) -> None:
        self._read = read
        self._kept: dict[Any, tuple[Hashable, np.ndarray, np.ndarray]] = {}

    def keep_only(self, wanted: Mapping[Any, Hashable]) -> csr_matrix:
        """Return a vector for each wanted key, and forget all others.

        `wanted` gives each text's version, and a vector is made again when that has changed.
        """
        kept = {key: one for key, one in self._kept.items() if key in wanted and wanted[key] == one[0]}
        missing = [key for key in wanted if key not in kept]
        for start in range(0, len(missing), READ_AT_ONCE):
            keys = missing[start : start + READ_AT_ONCE]
            texts = dict(self._read(keys))
            made = vectorise([texts.get(key, "") for key in keys])
            for key, first, end in zip(keys, made.indptr, made.indptr[1:], strict=False):
                kept[key] = wanted[key], made.indices[first:end], made.data[first:end]
        self._kept = {key: one for key, one in kept.items() if one[1].size}  # A locked file may open later.
        rows = [kept[key] for key in wanted]
        if not rows:
            return vectorise([])
        _versions, columns, values = zip(*rows, strict=True)
        starts = np.cumsum([0, *map(len, columns)])
        return csr_matrix((np.concatenate(values), np.concatenate(columns), starts), (len(rows), COLUMNS))


class RecordVectors(VectorCache):
    def __init__(self) -> None:
        super().__init__(lambda pks: zip(pks, redacted_texts([Record(pk=pk) for pk in pks]), strict=True))

    def of(self, records: QuerySet[Record]) -> tuple[list[uuid.UUID], csr_matrix]:
        """The records' ids and vectors.

        The version is `scanned`, as only OCR replaces a text that had words.
        """
        versions = dict(records.values_list("pk", "document__scanned"))
        return list(versions), self.keep_only(versions)
