"""Stories that each use one feature, in an amount `n`. Every turn of an endless one does the same work."""

import re
from collections.abc import Iterable


def each(template: str, n: int | Iterable[int], separator: str = "\n") -> str:
    return separator.join(template.replace("@", str(index)) for index in (range(n) if isinstance(n, int) else n))


def endless(turn: str, declarations: str = "", knots: str = "") -> str:
    return f"{declarations}\n-> top\n=== top\n{turn}\n+ [On] -> top\n{knots}\n"


def repeated(n: int, statement: str, i: str = "i") -> str:
    """Runs a statement with the temporary `i` from 0 to n - 1."""
    return f"~ temp {i} = 0\n- (next_{i})\n{statement}\n~ {i}++\n{{{i} < {n}:-> next_{i}}}\n"


def knots(n: int) -> str:
    room = ("=== room@\nRoom @ is {room@ > 1:as you left it|{&cold|dark}}. # room\n* [Search] You find a coin.\n"
            "  ~ coins++\n+ {coins > @} Pay the toll[.] and go on.\n+ [Leave]\n- -> top")
    return endless("The hall is empty.", "VAR coins = 0", each(room, n))


def corridor(n: int) -> str:
    """It ends, and its states are in proportion to its knots, so a search of it is exhaustive."""
    room = ("=== room{0}\nRoom {0} is {{lamp:lit|dark}}.\n+ [Turn the lamp]\n  ~ lamp = not lamp\n  -> room{0}\n"
            "+ {{lamp}} [Read the wall] It says {0}.\n+ [Go on]\n- -> room{1}\n")
    return ("VAR lamp = false\n-> room0\n" + "".join(room.format(index, index + 1) for index in range(n)) +
            f"=== room{n}\nDaylight.\n-> END\n")


def tour(n: int) -> str:
    """A turn passes through every knot, so a save has a count and a sequence of each."""
    return endless(each("-> room@ ->", n),
                   knots=each("=== room@\nRoom @ is {room@ > 1:as you left it|new}, and {&cold|dark}.\n->->", n))


def patched(story: str) -> str:
    """Rewords one room in ten, and puts a line before it. Another goes before the offer."""
    return re.sub(r"(?m)^Room (\d*0) is", r"A door creaks.\nRoom \1 seems", story).replace("+ [On]", "Rest.\n+ [On]")


def lines(n: int) -> str:
    return endless(each("The ferryman counts wave @, and looks back at the shore.", n))


def tagged_lines(n: int) -> str:
    return endless(each("Wave @ is {&calm|rough} <>\nat {depth} fathoms. # speaker: ferryman", n), "VAR depth = 12")


def choices(n: int) -> str:
    return endless(each("+ {purse >= @} Buy lot @[.], and pay for it. -> top", n), f"VAR purse = {n}")


def guarded_choices(n: int) -> str:
    return endless("~ purse++\n" + each("+ {purse >= @} [Buy lot @] -> top", n), f"VAR purse = {n}")


def interrupted_choices(n: int) -> str:
    return choices(n) + "=== aside\nA gull cries.\n-> DONE\n"


def timed_choices(n: int) -> str:
    return ("INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\n" +
            endless("<- offer_for_timer(timer_start(60), -> top)\n" + each("+ [Buy lot @] -> top", n)))


def cues(n: int) -> str:
    return endless(each('~ sound("wave", @)\nWave @ breaks.', n), "EXTERNAL sound(name, loudness)")


def threads(n: int) -> str:
    return endless(each("<- stall(@)", n), knots="=== stall(lot)\n-> greet ->\n+ [Lot {lot}] -> top\n=== greet\n->->")


def calls(n: int) -> str:
    return endless(f"{{sum({n})}}", knots="=== function sum(n)\n{n == 0:\n~ return 0\n}\n~ return n + sum(n - 1)")


def random_numbers(n: int) -> str:
    return endless(each("{~Heads|Tails|Edge} and {RANDOM(1, 6)}.", n))


def list_declarations(n: int) -> str:
    return f"LIST Things = {each('(a@), b@', n // 2, ', ')}\nVAR bag = ()"


def list_algebra(n: int) -> str:
    return endless("~ bag = LIST_INVERT(Things) + a0\n"
                   "{LIST_COUNT(bag ^ Things)} {LIST_COUNT(bag + Things)} {LIST_MAX(bag - Things)} {bag ? Things}",
                   list_declarations(n))


def list_walk(n: int) -> str:
    return endless("~ bag = LIST_ALL(Things)\n~ temp total = 0\n" +
                   repeated(n, "~ total += LIST_VALUE(LIST_MIN(bag))\n~ bag -= LIST_MIN(bag)") + "{total}",
                   list_declarations(n))


def long_string(n: int) -> str:
    return endless('~ temp log = ""\n' + repeated(n, '~ log += "ten bytes."') + "{log}")


def array(n: int) -> str:
    return endless("~ temp all = troupe_array()\n" + repeated(n, "~ all = troupe_push(all, i)") +
                   repeated(n, "~ troupe_get(all, j)", "j"), "INCLUDE troupe.ink")


def mapping(n: int) -> str:
    return endless("~ temp all = troupe_map()\n" + repeated(n, '~ all = troupe_set(all, "key {i}", i)') +
                   repeated(n, '~ troupe_get(all, "key {j}")', "j"), "INCLUDE troupe.ink")


def handle_array(n: int) -> str:
    """A flow fills the array in its first turn, and replaces the last item in each."""
    fill = repeated(n, "~ all = troupe_push(all, timer_start(60))")
    return endless(f"~ all = troupe_set(all, {n - 1}, timer_start(60))",
                   f"INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\nVAR all = 0\n{{all: -> top}}\n{fill}")


def variables(n: int) -> str:
    return endless(each("~ v@++", n), each("VAR v@ = 0", n))


def few_of_many_variables(n: int) -> str:
    return endless(each("~ v@++", range(0, n, n // 10)), each("VAR v@ = 0", n))


def bindings(n: int) -> str:
    return endless("~ temp sum = 0\n" + repeated(n, "~ sum = add(sum, i)"), "EXTERNAL add(a, b)")


def small(_: int) -> str:
    return endless("~ days++\nDay {days} is {&fair|wet}.", "VAR days = 0")


def timer(_: int) -> str:
    return "EXTERNAL timer_start(seconds)\n~ timer = timer_start(60)\nVAR timer = 0\n+ [Drop it]\n~ timer = 0\n-> END\n"


def listener(wait: str) -> str:
    """Says a line each time that `bell` changes."""
    return (f"INCLUDE troupe.ink\n#@world\nVAR bell = 0\n#@local\nVAR heard = 0\n- (top)\n{wait}\n- (woken)\n"
            "~ heard = bell\nI hear it.\n-> top\n=== function rang\n~ return bell != heard\n")


def sleeper(_: int) -> str:
    return listener("-> wait_until(-> rang) ->")


def expiring_offer(_: int) -> str:
    return listener("<- offer_until(-> rang, -> woken)\n+ [Leave] -> END")
