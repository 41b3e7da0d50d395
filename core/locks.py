from django.db import connection


def lock_until_commit(key: int) -> None:
    """Wait for any other transaction that has locked this 63-bit number, and hold it until this one ends.

    A transaction on SQLite already keeps every other writer out.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [key])
