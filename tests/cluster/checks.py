"""What must hold of a recorded history. Each check gives the violations that it finds."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from clients import NOT_TAKEN, History, Json, Operation

Events = list[tuple[int, str, Json]]
TURNS = "quay", "trade", "watch", "nap"


def numbers_in(turn: Json) -> list[int]:
    """The count of trades, and the bales on each quay."""
    return [int(number) for number in re.findall(r"\d+", turn["events"][0]["line"])]


def of_kind(history: History, world: str, *kinds: str) -> list[Operation]:
    return [each for each in history.operations if each.world == world and each.kind in kinds]


def trades_seen(operation: Operation) -> int:
    seen: int = numbers_in(operation.answer)[0] if operation.kind in TURNS else operation.answer["trades"]
    return seen


def no_stale_answer(history: History, world: str) -> Iterator[str]:
    """No answer shows fewer trades than one that had come before its request was sent."""
    answers = sorted(of_kind(history, world, "trade", "quay", "globals", "audit"), key=lambda each: each.end)
    ends = [each.end for each in answers]
    most: list[int] = [0, *accumulate(map(trades_seen, answers), max)]
    for each in answers:
        if trades_seen(each) < (least := most[bisect_left(ends, each.start)] + (each.kind == "trade")):
            yield f"stale {each.kind} in {world}: {trades_seen(each)} trades, and there must be at least {least}"
    latest: dict[int, int] = {}
    for each in of_kind(history, world, "quay", "trade", "read"):
        flow, turn = each.answer["flow"], each.answer["turn"]
        if turn != latest.get(flow, 0) + (each.kind != "read"):
            yield f"stale {each.kind} in {world}: flow {flow} is at turn {turn}, after {latest.get(flow)}"
        latest[flow] = turn


def nothing_twice(history: History, world: str) -> Iterator[str]:
    trades = [trades_seen(each) for each in of_kind(history, world, "trade")]
    gifts = [each.answer["result"] for each in of_kind(history, world, "give")]
    for name, numbers in ("trade", trades), ("gift", gifts):
        yield from (f"doubled {name} {number} in {world}" for number, count in Counter(numbers).items() if count > 1)


def exact_sums(history: History, world: str, final: Json) -> Iterator[str]:
    trades = of_kind(history, world, "trade")
    yield from (f"wrong sum in {world}: {each.answer}" for each in trades if sum(numbers_in(each.answer)[1:3]) != 1000)
    expected = {"trades": len(trades), "gifts": len(of_kind(history, world, "give")), "broken": 0, "lost": 0,
                "north": 1000 - final["south"], "wakings": len(of_kind(history, world, "nap"))}
    yield from (f"wrong {name} in {world}: {final[name]}, and not {value}"
                for name, value in expected.items() if final[name] != value)
    # These are sent only once, so one whose outcome is unknown may count or not.
    tips = [each.error for each in history.attempts if each.world == world and each.kind == "tip"]
    least, most = tips.count(""), sum(error not in NOT_TAKEN for error in tips)
    if not least <= final["tips"] <= most:
        yield f"wrong tips in {world}: {final['tips']}, and not from {least} to {most}"


def each_turn_once(history: History, stored: Events) -> Iterator[str]:
    """The database has each answered turn as it was answered, and no other but a napper's waking."""
    turns: dict[int, list[Json]] = defaultdict(list)
    for _, name, event in stored:
        if name == "turn":
            turns[event["flow"]].append(event)
    answered: dict[int, list[Json]] = defaultdict(list)
    for each in history.operations:
        if each.kind in TURNS:
            answered[each.answer["flow"]].append({"world": each.world} | each.answer)
            answered[each.answer["flow"]][-1].pop("token", None)
        if each.kind == "nap" and (kept := turns[each.answer["flow"]])[1:] and kept[-1]["turn"] == 2:
            answered[each.answer["flow"]].append(kept[-1])
    for flow in turns.keys() | answered.keys():
        if turns[flow] != answered[flow]:
            yield f"wrong turns of flow {flow}: {len(turns[flow])} are stored, and {len(answered[flow])} were answered"


def whole_stream(path: str, heard: Events, stored: Events) -> Iterator[str]:
    """A client that followed it through every fault heard just what one that reads it afterwards does."""
    if heard != stored:
        missed = {event[0] for event in stored} - {event[0] for event in heard}
        yield f"wrong stream {path}: {len(heard)} events heard, {len(stored)} stored, and {len(missed)} missed"
