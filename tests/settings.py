"""The server's own settings, with everything stored in a folder that is removed after the tests."""

import atexit
import os
import shutil
import tempfile

os.environ["EARMARK_HOME"] = tempfile.mkdtemp(prefix="earmark-tests-")
for _name in ("DATABASE_URL", "REDIS_URL", "EARMARK_URL"):
    os.environ.pop(_name, None)
atexit.register(shutil.rmtree, os.environ["EARMARK_HOME"], ignore_errors=True)

from earmark.settings import *  # noqa: E402, F403
from earmark.settings import DATABASES, HOME  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # a file, so that threads wait for each other as in use
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
