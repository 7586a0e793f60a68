"""A PostgreSQL server of one's own, with its files in a new temporary folder."""

import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

PROGRAMS = Path(os.environ.get("POSTGRES_BIN", "/usr/lib/postgresql/15/bin"))
PASSWORD = "the-password-of-the-database"
START_SECONDS = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def plain(value: Any) -> Any:
    """JSON has a `bytea` in hex."""
    return bytes.fromhex(value[2:]).decode() if isinstance(value, str) and value.startswith("\\x") else value


class Postgres:
    """Servers reach it over TCP, as the user `troupe`, who has no special rights. `psql` is the superuser's."""

    def __init__(self, *settings: str, host: str = "127.0.0.1", launcher: Sequence[str] = (),
                 standby_of: "Postgres | None" = None) -> None:
        """`launcher` goes before its command, as `ip netns exec NAME` does."""
        self.folder = Path(tempfile.mkdtemp(prefix="troupe-postgres-"))
        self.host, self.port, self.settings, self.launcher = host, free_port(), settings, launcher
        self.process: subprocess.Popen[bytes] | None = None
        self.databases = 0
        # PostgreSQL refuses to run as root.
        self.as_owner = []
        if os.geteuid() == 0:
            owner = pwd.getpwnam("postgres")
            os.chown(self.folder, owner.pw_uid, owner.pw_gid)
            self.as_owner = ["setpriv", f"--reuid={owner.pw_uid}", f"--regid={owner.pw_gid}", "--clear-groups"]
        if standby_of:
            self.run("pg_basebackup", "-D", "data", "-R", "--no-sync", "--checkpoint=fast", *standby_of.client_flags())
        else:
            self.run("initdb", "data", "-U", "postgres", "--no-sync", "--no-locale", "-E", "UTF8", "-A", "trust")
            (self.folder / "data/pg_hba.conf").write_text(
                "local all all trust\nlocal replication all trust\nhost all troupe all scram-sha-256\n")
        self.start()
        if not standby_of:
            self.execute(f"CREATE USER troupe PASSWORD '{PASSWORD}'")

    def __enter__(self) -> "Postgres":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, program: str, *arguments: str) -> None:
        subprocess.run([*self.as_owner, PROGRAMS / program, *arguments], cwd=self.folder, check=True,
                       stdout=subprocess.DEVNULL)

    def client_flags(self) -> list[str]:
        return ["-h", str(self.folder), "-p", str(self.port), "-U", "postgres"]

    def start(self) -> None:
        settings = [f"listen_addresses={self.host}", f"port={self.port}", f"unix_socket_directories={self.folder}",
                    *self.settings]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self.launcher, *self.as_owner, PROGRAMS / "postgres", "-D", "data",
                 *(f"--{setting}" for setting in settings)], cwd=self.folder, stderr=log, start_new_session=True)
        deadline = time.monotonic() + START_SECONDS
        while subprocess.run([PROGRAMS / "pg_isready", "-q", *self.client_flags()]).returncode != 0:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"PostgreSQL did not start:\n{(self.folder / 'log').read_text()}")
            time.sleep(0.02)

    def stop(self, crash: bool = False) -> None:
        """After a crash, it starts by replaying its log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self.process.wait()

    def close(self) -> None:
        self.stop(crash=True)
        shutil.rmtree(self.folder)

    def new_database(self) -> str:
        self.databases += 1
        self.execute(f"CREATE DATABASE troupe_{self.databases} OWNER troupe")
        return f"troupe_{self.databases}"

    def url(self, database: str) -> str:
        return f"postgresql://troupe:{PASSWORD}@{self.host}:{self.port}/{database}"

    def psql(self, database: str) -> list[str]:
        return [str(PROGRAMS / "psql"), *self.client_flags(), "-XAtq", "-v", "ON_ERROR_STOP=1",
                f"dbname={database} options=--search_path=troupe"]

    def execute(self, statements: str, database: str = "postgres") -> str:
        return subprocess.run(self.psql(database), input=statements, stdout=subprocess.PIPE, text=True,
                              check=True).stdout

    def rows(self, query: str, database: str) -> list[tuple[Any, ...]]:
        lines = self.execute(f"SELECT row_to_json(found) FROM ({query}) AS found", database).splitlines()
        return [tuple(plain(value) for _, value in json.loads(line, object_pairs_hook=list)) for line in lines]
