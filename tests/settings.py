"""The product's settings, on a throwaway data folder."""

import atexit
import os
import shutil
import sys
import tempfile

FOR_THE_TESTS = {"TRIAGEM_SHARED_DATA", "TRIAGEM_TEST_POSTGRES", "TRIAGEM_FULL_SWEEP"}

# A developer's own installation must stay out of reach: its bucket, its Redis and its watched folder.
for name in {"REDIS_URL", *(name for name in os.environ if name.startswith("TRIAGEM_"))} - FOR_THE_TESTS:
    os.environ.pop(name, None)
os.environ["TRIAGEM_DATA_DIR"] = tempfile.mkdtemp(prefix="triagem-tests-")
os.environ["TRIAGEM_SPOT_CHECK_SHARE"] = "0"  # Lots would make results vary.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# The tests start hundreds of processes, each of which would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
atexit.register(shutil.rmtree, os.environ["TRIAGEM_DATA_DIR"], ignore_errors=True)

from classifier_site.settings import *  # noqa: E402, F403
from classifier_site.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # On disk, so that threads meet the same locking as in production.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
