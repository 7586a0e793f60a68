"""Putting a backup in the place of a database."""

import shutil
import sqlite3
from contextlib import closing

from harness import GLOBALS, Json, ServerTest, eventually
from stores import about_sqlite


@about_sqlite
class Restore(ServerTest):
    def crash_after_a_backup(self) -> tuple[Json, Json]:
        """Gives a flow's turn in copy.db, and its last in troupe.db, which is left with a log."""
        server = self.serve("barter.ink")
        saved = last = server.choose(server.create(), 1)
        self.assertEqual(self.troupe("backup", "copy.db").returncode, 0)
        for _ in range(20):
            server.create()
            last = server.choose(last, 1)
        server.kill()
        self.assertGreater((self.folder / "troupe.db-wal").stat().st_size, 0)
        return saved, last

    def assert_holds(self, database: str, turn: Json, deals: int) -> None:
        server = self.serve(None, database=database)
        self.assertEqual(server.read(turn)["events"], turn["events"])
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], deals)
        server.stop()
        with closing(sqlite3.connect(self.folder / database)) as stored:
            self.assertEqual(stored.execute("PRAGMA integrity_check").fetchall(), [("ok",)])

    def test_it_replaces_a_crashed_database_and_keeps_that_whole(self) -> None:
        saved, last = self.crash_after_a_backup()
        backup = (self.folder / "copy.db").read_bytes()
        result = self.troupe("restore", "copy.db")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("troupe.db.replaced-1", result.stdout)
        self.assertEqual((self.folder / "copy.db").read_bytes(), backup)
        self.assertEqual((self.folder / "troupe.db").stat().st_mode & 0o077, 0)
        self.assert_holds("troupe.db", saved, 1)
        self.assertIn("troupe.db.replaced-2", self.troupe("restore", "copy.db").stdout)
        self.assert_holds("troupe.db.replaced-1", last, 21)

    def test_it_replaces_a_damaged_database(self) -> None:
        saved, _ = self.crash_after_a_backup()
        (self.folder / "troupe.db").write_bytes(b"\xff" * 10_000)
        self.assertEqual(self.troupe("restore", "copy.db").returncode, 0)
        self.assert_holds("troupe.db", saved, 1)

    def test_it_ignores_the_log_of_a_deleted_database(self) -> None:
        saved, _ = self.crash_after_a_backup()
        (self.folder / "troupe.db").unlink()
        result = self.troupe("restore", "copy.db")
        self.assertEqual((result.returncode, result.stdout), (0, ""))
        self.assert_holds("troupe.db", saved, 1)

    def test_it_follows_a_link_to_the_database(self) -> None:
        saved, _ = self.crash_after_a_backup()
        (self.folder / "link.db").symlink_to("troupe.db")
        self.assertEqual(self.troupe("restore", "--db", "link.db", "copy.db").returncode, 0)
        self.assertTrue((self.folder / "link.db").is_symlink())
        self.assert_holds("troupe.db", saved, 1)

    def test_a_backup_that_is_copied_over_a_crashed_database_by_hand_is_served_as_it_is(self) -> None:
        saved, _ = self.crash_after_a_backup()
        shutil.copy(self.folder / "copy.db", self.folder / "troupe.db")
        server = self.serve(None)
        self.assertIn("replaced-1-wal", eventually(lambda: server.logged("foreign_log_set_aside"))[0]["file"])
        server.stop()
        self.assert_holds("troupe.db", saved, 1)

    def test_a_refused_restore_changes_nothing(self) -> None:
        _, last = self.crash_after_a_backup()
        backup = (self.folder / "copy.db").read_bytes()
        (self.folder / "cut.db").write_bytes(backup[:len(backup) // 2])
        (self.folder / "holed.db").write_bytes(backup[:4096] + bytes(4096) + backup[8192:])
        (self.folder / "empty.db").touch()
        for copy, message in (("missing.db", "unable to open"), ("story.ink", "not a database"),
                              ("empty.db", "not a Troupe database"), ("cut.db", "malformed"),
                              ("holed.db", "damaged|malformed"), ("troupe.db", "the database itself")):
            result = self.troupe("restore", copy)
            self.assertEqual(result.returncode, 1, copy)
            self.assertRegex(result.stderr, f"{copy}.*({message})")
        server = self.serve(None)
        self.assertIn("in use by a server", self.troupe("restore", "copy.db").stderr)
        server.stop()
        self.assertEqual([*self.folder.glob("*.partial"), *self.folder.glob("*.replaced*")], [])
        self.assert_holds("troupe.db", last, 21)
