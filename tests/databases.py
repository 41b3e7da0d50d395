"""A database of its own for each installation, on the server that `tests.on_postgres` starts."""

import uuid

import psycopg

SERVER_VARIABLE = "TRIAGEM_TEST_POSTGRES"


def new_database(server_url, copy_of=None):
    """Create a database, and return its URL. It lasts as long as the throwaway server."""
    name = f"triagem_{uuid.uuid4().hex}"
    template = copy_of.rpartition("/")[2] if copy_of else "template0"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server_url.rpartition('/')[0]}/{name}"
