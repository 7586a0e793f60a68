"""Runs a command with TROUPE_POSTGRES set to the URL of an empty database, on a server that ends with the command."""

import os
import subprocess
import sys

from postgres import Postgres

with Postgres("fsync=off") as postgres:
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TROUPE_POSTGRES": postgres.url(postgres.new_database())}))
