"""The two kinds of database, as the tests look into them. With TROUPE_STORE=postgres, every test uses PostgreSQL."""

import atexit
import functools
import os
import sqlite3
import subprocess
import sys
import unittest
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "cluster"))
from postgres import Postgres  # noqa: E402

ON_POSTGRES = os.environ.get("TROUPE_STORE") == "postgres"
about_sqlite = unittest.skipIf(ON_POSTGRES, "it is about SQLite's files")


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.flag = path.name

    def sql(self, statement: str, *parameters: Any) -> list[Any]:
        with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def tables(self) -> list[str]:
        return [name for (name,) in self.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")]

    def size(self) -> int:
        return sum(file.stat().st_size for file in self.path.parent.glob(f"{self.path.name}*"))

    def is_sound(self) -> bool:
        return self.sql("PRAGMA integrity_check") == [("ok",)]

    @contextmanager
    def stalled(self) -> Iterator[None]:
        with closing(sqlite3.connect(self.path)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield


@functools.cache
def shared_postgres() -> Postgres:
    postgres = Postgres("fsync=off")
    atexit.register(postgres.close)
    return postgres


class PostgresDatabase:
    # What nodes write to share the work, even while they only read worlds.
    COORDINATION = "nodes", "dead_nodes", "leases", "commits", "tallies", "totals"

    def __init__(self, postgres: Postgres | None = None) -> None:
        self.postgres = postgres or shared_postgres()
        self.name = self.postgres.new_database()
        self.flag = self.postgres.url(self.name)

    def sql(self, statement: str, *parameters: Any) -> list[Any]:
        for value in parameters:
            literal = f"convert_to($text${value}$text$, 'UTF8')" if isinstance(value, str) else str(value)
            statement = statement.replace("?", literal, 1)
        if statement.startswith("SELECT"):
            return self.postgres.rows(statement, self.name)
        self.postgres.execute(statement, self.name)
        return []

    def tables(self) -> list[str]:
        return [name for (name,) in self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'troupe'")
                if name not in self.COORDINATION]

    def size(self) -> int:
        return self.sql("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")[0][0]

    def is_sound(self) -> bool:
        """Whether the counts that the servers keep are those of the rows."""
        return self.sql("SELECT (worlds, flows, handles) = ((SELECT count(name) FROM worlds), "
                        "(SELECT count(*) FROM flows), (SELECT count(*) FROM handles)) FROM counts") == [(True,)]

    @contextmanager
    def holding(self, statement: str) -> Iterator[None]:
        """Keeps the locks that a statement takes."""
        with subprocess.Popen(self.postgres.psql(self.name), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              text=True) as psql:
            assert psql.stdin and psql.stdout
            print(f"BEGIN; {statement}; SELECT 'held';", file=psql.stdin, flush=True)
            assert "held\n" in iter(psql.stdout.readline, "")
            yield

    def stalled(self) -> Any:
        return self.holding("LOCK TABLE history IN EXCLUSIVE MODE")
