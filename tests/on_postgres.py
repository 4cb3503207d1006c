"""`python -m tests.on_postgres [OPTION]...` runs the web tests on a temporary PostgreSQL."""

import os
import subprocess
import sys

from tests.fixtures.services import Postgres

if __name__ == "__main__":
    with Postgres(["-c", "log_min_messages=log"]) as postgres:
        pytest = [sys.executable, "-m", "pytest", "--web-only", *sys.argv[1:]]
        sys.exit(subprocess.call(pytest, env=os.environ | {"TEST_DATABASE_URL": postgres.url}))
