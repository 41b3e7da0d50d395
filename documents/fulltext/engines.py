"""The SQL that differs between SQLite's FTS5 and PostgreSQL's tsvector.

Both indexes follow `SearchEntry.words` by themselves: one through triggers, one as a generated column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from documents.fulltext.words import Term
from documents.models import Document

MOST_CHARACTERS = 20_000_000
MOST_VOCABULARY_BYTES = 800_000  # PostgreSQL refuses a tsvector of 1 MB.


@dataclass(frozen=True)
class Match:
    """The entries, called `e`, that hold every term. `order` is the column that streams them by id."""

    sql: str
    parameters: list[Any]
    order: str


def holding(terms: Sequence[Term]) -> RawSQL:
    """The ids of the documents that hold every term, for `pk__in`."""
    match = _match(terms)
    return RawSQL(f"SELECT e.document_id {match.sql}", match.parameters)


def find_entries(
    terms: Sequence[Term],
    among: QuerySet[Document],
    limit: int,
    *,
    newest_first: bool | None = None,
    beyond: int | None = None,
) -> list[tuple[int, UUID]]:
    """Find up to `limit` documents that hold every term, as pairs of entry id and document id.

    The index drives the query, so it stops at the limit however common the words are.
    """
    match = _match(terms)
    same = among.filter(pk=RawSQL("e.document_id", [])).order_by().values("pk")
    if same.query.is_empty():
        return []
    inner, values = same.query.sql_with_params()
    sql = f"SELECT e.id, e.document_id {match.sql} AND EXISTS ({inner})"
    parameters = [*match.parameters, *values]
    if beyond is not None:
        sql, parameters = f"{sql} AND {match.order} {'<' if newest_first else '>'} %s", [*parameters, beyond]
    if newest_first is not None:
        sql += f" ORDER BY {match.order} {'DESC' if newest_first else 'ASC'}"
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} LIMIT %s", [*parameters, limit])
        return [(entry, pk if isinstance(pk, UUID) else UUID(pk)) for entry, pk in cursor.fetchall()]


def fitting(words: str) -> str:
    """Cut a document's words to what one row of the index can hold."""
    if len(words) > MOST_CHARACTERS:
        words = words[: words.rindex(" ", 0, MOST_CHARACTERS) + 1]
    if connection.vendor == "postgresql" and len(words) > MOST_VOCABULARY_BYTES // 8:
        room = MOST_VOCABULARY_BYTES
        for word in dict.fromkeys(words.split()):
            room -= len(word.encode()) + 4
            if room < 0:
                return words[: words.index(f" {word} ") + 1]
    return words


def purge_deleted() -> None:
    """Remove deleted rows' words from SQLite's index. FTS5 keeps them until its tables are merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO documents_search(documents_search) VALUES ('optimize')")


def _match(terms: Sequence[Term]) -> Match:
    """Build this database's query. Words hold only letters and digits, so quoting them is enough."""
    return _match_fts5(terms) if connection.vendor == "sqlite" else _match_tsvector(terms)


def _match_fts5(terms: Sequence[Term]) -> Match:
    def either(term: Term) -> str:
        return " OR ".join(f'"{" ".join(words)}"{"*" * term.prefix}' for words in term.spellings)

    # CROSS JOIN keeps the planner from asking the index once for each document.
    return Match(
        "FROM documents_search CROSS JOIN documents_searchentry e"
        " WHERE documents_search MATCH %s AND e.id = documents_search.rowid",
        [" AND ".join(f"({either(term)})" for term in terms)],
        "documents_search.rowid",
    )


def _match_tsvector(terms: Sequence[Term]) -> Match:
    def either(term: Term) -> str:
        spellings = (" & ".join(f"'{word}'" for word in words) for words in term.spellings)
        return " | ".join(spelling + ":*" * term.prefix for spelling in spellings)

    sql = "FROM documents_searchentry e WHERE e.vector @@ %s::tsquery"
    parameters: list[Any] = [" & ".join(f"({either(term)})" for term in terms)]
    # A tsvector's positions end at 16,383, so the order of a phrase is checked on the words themselves.
    for term in terms:
        if any(len(words) > 1 for words in term.spellings):
            sql += " AND e.words LIKE ANY (%s)"
            parameters.append([f"%{needle}%" for needle in term.needles()])
    return Match(sql, parameters, "e.id")
