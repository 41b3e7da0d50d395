"""Run pytest against a throwaway PostgreSQL: python -m tests.on_postgres [PYTEST ARGUMENTS]."""

import os
import subprocess
import sys

import pytest

from tests.support import postgres_server

if __name__ == "__main__":
    try:
        with postgres_server() as server:
            environment = {**os.environ, "DATABASE_URL": server.url}
            sys.exit(
                subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode
            )
    except pytest.skip.Exception as skipped:
        print(f"Skipped on PostgreSQL: {skipped}")
