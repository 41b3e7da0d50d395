"""Adding a row for each row of a query, without loading any."""

from typing import Any

from django.db import connection
from django.db.models import Expression, F, Model, QuerySet, Value
from django.db.models.functions import Cast


def insert_from(model: type[Model], source: QuerySet[Any], **values: object) -> int:
    """Add a row of `model` for each row of `source`, in one statement, and return their number.

    A value is a constant (an id, for a foreign key) or an expression over `source`. Other columns take
    their defaults. `source` must leave out whatever would break a constraint.
    """
    fields = [field for field in model._meta.fields if field is not model._meta.auto_field]
    columns = {}
    for field in fields:
        value = values.pop(field.name, field.get_default())
        if not isinstance(value, Expression | F):
            kind = getattr(field, "target_field", field)
            value = Value(value, kind)
            # PostgreSQL takes an untyped NULL in a SELECT for text, and SQLite's casts change dates.
            value = Cast(value, kind) if connection.vendor == "postgresql" else value
        columns[f"inserted_{field.name}"] = value
    if values:
        raise TypeError(f"{model.__name__} has no field {', '.join(values)}.")
    query = source.order_by().annotate(**columns).values(*columns).query
    select, parameters = query.get_compiler(connection=connection, elide_empty=False).as_sql()
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {quote(model._meta.db_table)} ({names}) {select}", parameters)
        return int(cursor.rowcount)
