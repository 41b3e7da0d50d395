"""Run pytest against a throwaway PostgreSQL: python -m tests.on_postgres [PYTEST ARGUMENTS].

Without arguments that is the whole suite, the tests of real processes and of the browser included.
"""

import os
import subprocess
import sys

import pytest

from tests.databases import SERVER_VARIABLE
from tests.servers import postgres_server

if __name__ == "__main__":
    try:
        with postgres_server() as server:
            environment = {**os.environ, "DATABASE_URL": server.url, SERVER_VARIABLE: server.url}
            sys.exit(
                subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode
            )
    except pytest.skip.Exception as skipped:
        print(f"Skipped on PostgreSQL: {skipped}")
