#!/usr/bin/env python3
"""Starts `troupe serve` on an empty database, and plays an evening of the heist through the back end."""

import argparse
import os
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backend import Backend, Session
from troupe_api import Json, Refused, Troupe

SOURCE = (Path(__file__).parent / "heist.ink").read_text()
PARTY = "friday"


class Crash(Exception):
    pass


class Bank:
    """Stands in for a payment provider."""

    def __init__(self, balances: dict[str, int]) -> None:
        self.balances = balances
        self.outcomes: dict[str, bool] = {}
        self.crashes_caller = False

    def charge(self, account: str, cents: int, key: str) -> bool:
        if key not in self.outcomes:
            self.outcomes[key] = self.balances[account] >= cents
            self.balances[account] -= cents if self.outcomes[key] else 0
        if self.crashes_caller:
            self.crashes_caller = False
            raise Crash
        return self.outcomes[key]


class Device:
    """A player's game. It talks to Troupe directly, with the player's own token."""

    def __init__(self, owner: str, address: str, session: Session) -> None:
        self.owner = owner
        self.troupe = Troupe(address, session.token)
        self.path = session.path
        self.look()

    def look(self) -> None:
        self._show(self.troupe.get(self.path))

    def pick(self, text: str) -> None:
        print(f"  {self.owner} > {text}")
        self._show(self.troupe.change("POST", f"{self.path}/choose", turn=self.turn, choice=self.offer.index(text) + 1))

    def wait(self) -> None:
        """For a turn that the player did not ask for."""
        events = self.troupe.events(f"{self.path}/events?after={self.turn}")
        self._show(next(data for event, data in events if event == "turn"))

    def _show(self, turn: Json) -> None:
        self.turn: int = turn["turn"]
        self.offer: list[str] = [choice["text"] for choice in turn["events"][-1].get("choices", [])]
        said = [event["line"] for event in turn["events"] if "line" in event]
        print(f"  {self.owner}:", *said, f"[{' | '.join(self.offer)}]" if self.offer else "(waiting)")


@contextmanager
def serving(program: str) -> Iterator[Troupe]:
    token = secrets.token_hex(24)
    with (tempfile.TemporaryDirectory() as folder,
          subprocess.Popen([program, "serve", "--db", f"{folder}/heist.db", "--port", "0"], text=True,
                           env=os.environ | {"TROUPE_ADMIN_TOKEN": token}, stdout=subprocess.PIPE) as server):
        try:
            assert server.stdout
            if not (announcement := server.stdout.readline()):
                raise SystemExit(f"{program} did not start")
            yield Troupe(announcement.split("/")[2], token)
        finally:
            server.terminate()


def play(troupe: Troupe) -> None:
    bank = Bank({"ann@example.com": 500, "bo@example.com": 50})
    backend = Backend(troupe, bank)
    backend.deploy(SOURCE)

    print("Two players sign up to a party.")
    backend.found_party(PARTY, bars=3)
    ann = Device("Ann", troupe.address, backend.sign_up(PARTY, "ann@example.com", "Ann"))
    bo = Device("Bo", troupe.address, backend.sign_up(PARTY, "bo@example.com", "Bo"))

    print("Ann pays, and the back end crashes before it has told Troupe.")
    ann.pick("Buy a drill for $1.99")
    bank.crashes_caller = True
    try:
        backend.take_payments()
    except Crash:
        print("A new back end starts, and knows nothing.")
    backend = Backend(troupe, bank)
    threading.Thread(target=backend.take_payments, daemon=True).start()
    ann.wait()
    bo.pick("Buy a drill for $1.99")
    bo.wait()
    print("  Cents left:", bank.balances)

    print("What one player does, the party sees.")
    ann.pick("Drill the valt")
    bo.pick("Keep watch")

    print("A patch that renames a variable is tried, and kept out.")
    print("  Would lose:", *backend.deploy(SOURCE.replace("loot", "haul")))
    print("A patch that fixes a typo goes live under Ann's hands, and is rolled back.")
    backend.deploy(SOURCE.replace("valt", "vault"))
    ann.wait()
    ann.pick("Drill the vault")
    backend.roll_back()
    ann.wait()

    print("Ann loses her phone, and signs in on another.")
    backend.sign_out_everywhere(PARTY, "ann@example.com")
    try:
        ann.look()
    except Refused as refusal:
        print("  The old phone is", refusal.code)
    Device("Ann", troupe.address, backend.sign_up(PARTY, "ann@example.com", "Ann"))
    print("Her story so far:", *backend.story_so_far(PARTY, "ann@example.com"), sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("troupe", nargs="?", default="troupe", help="the troupe command")
    with serving(parser.parse_args().troupe) as troupe:
        play(troupe)


if __name__ == "__main__":
    main()
