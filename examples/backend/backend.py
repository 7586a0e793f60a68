"""A game's back end. It stores nothing: whatever it needs to know, it asks Troupe."""

from dataclasses import dataclass
from typing import Protocol

from troupe_api import Json, Refused, Troupe

STORY = "heist"


class Payments(Protocol):
    def charge(self, account: str, cents: int, key: str) -> bool:
        """Whether the account has paid. As at any payment provider, a key that is used again charges nothing."""


@dataclass
class Session:
    """What a player's device is given. The token plays that flow, and can do nothing else."""

    path: str
    token: str


class Backend:
    """A party is a world, and a player is the flow in it whose key is their account."""

    def __init__(self, troupe: Troupe, payments: Payments) -> None:
        self.troupe = troupe
        self.payments = payments

    def found_party(self, party: str, bars: int) -> None:
        self.troupe.change("PUT", f"/v1/worlds/{party}", story=STORY, variables={"bars": bars})

    def sign_up(self, party: str, account: str, name: str) -> Session:
        """An account that has signed up before gets the flow that it had."""
        turn = self.troupe.change("POST", f"/v1/worlds/{party}/flows", story=STORY, key=account,
                                  variables={"name": name})
        return Session(f"/v1/worlds/{party}/flows/{turn['flow']}", turn["token"])

    def sign_out_everywhere(self, party: str, account: str) -> None:
        self.troupe.change("DELETE", f"{self._flow_of(party, account)}/tokens")

    def story_so_far(self, party: str, account: str) -> list[str]:
        said = []
        for turn in self.troupe.items(f"{self._flow_of(party, account)}/transcript", "turns"):
            if "pick" in turn:
                said.append(f"> {turn['pick']['text']}")
            said += [event["line"] for event in turn["events"] if "line" in event]
        return said

    def take_payments(self) -> None:
        """Answers the story's calls of `charge`, until the server's feed ends.

        The feed only says when to look, and the list of waiting calls says what to do. So there is no cursor to keep,
        and a call that was made while no back end ran is found as soon as the feed is ready.
        """
        for event, data in self.troupe.events("/v1/events"):
            if event in ("ready", "gap") or (event == "turn" and "call" in data["events"][-1]):
                for call in self.troupe.items("/v1/calls", "calls"):
                    self._settle(call)

    def deploy(self, source: str) -> list[str]:
        """Serves a version of the story, unless players would lose something by it. Gives what they would lose."""
        versions = f"/v1/stories/{STORY}/versions"
        version = self.troupe.change("POST", versions, source=source, asyncs=["charge"])["version"]
        trial = self.troupe.change("POST", f"{versions}/{version}/trial")
        losses = [*trial["losses"], *(f"players in '{knot}' could not go on" for knot in trial["unresumable_by_knot"])]
        if not losses:
            self.troupe.change("POST", f"{versions}/{version}/activate")
        return losses

    def roll_back(self) -> None:
        self.troupe.change("POST", f"/v1/stories/{STORY}/rollback")

    def _flow_of(self, party: str, account: str) -> str:
        for found in self.troupe.get(f"/v1/worlds/{party}/flows", key=account)["flows"]:
            return f"/v1/worlds/{party}/flows/{found['flow']}"
        raise LookupError(f"{account} is not in the party {party}")

    def _settle(self, call: Json) -> None:
        if call["call"] != "charge":
            return
        _, cents = call["arguments"]
        # A call keeps its id through crashes, rollbacks and imports, so the player never pays twice.
        paid = self.payments.charge(call["key"], cents, key=call["call_id"])
        try:
            self.troupe.change("POST", f"/v1/worlds/{call['world']}/flows/{call['flow']}/resolve",
                               turn=call["turn"], result=paid)
        except Refused as refusal:
            # A player who has been deleted meanwhile must not stop the others' payments.
            if refusal.code not in ("no_such_flow", "no_such_world"):
                raise
