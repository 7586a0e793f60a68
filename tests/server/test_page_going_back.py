"""Back, Replay and Restart on the writer's page, in headless Chromium."""

from harness import Json, Server, eventually
from pages import FIRST, PLAYGROUND, ROUNDS, SECOND, WritersPageTest

FLOW = f"{PLAYGROUND}/flows/1"

GUESTS = """#@world
VAR guests = 0
#@world
VAR pies = 9
VAR gold = 0
~ guests++
Guest {guests} has {gold}.
- (bar)
+ [Eat]
    ~ pies--
    {pies} left, and {gold} gold.
    -> bar
"""

YARD = "VAR gold = 3\nHello.\n+ [Go] -> yard\n=== yard\n"
OLD_YARD = "Mud.\n+ [Dig] Clay.\n    + + [Rest] -> END\n"
NEW_YARD = "Cobbles shine, for {gold} miles.\n- (walk)\n* {gold > 1} [Whistle loudly] -> walk\n* [Sing] -> END\n"


class GoingBack(WritersPageTest):
    def use(self, button: str, pane: str = FIRST) -> None:
        """Waits until it has done all that it does."""
        self.browser.wait_until("!document.querySelector('.acting')")
        self.browser.click(button, pane)
        self.browser.wait_until("!document.querySelector('.acting')")

    def shared(self, server: Server) -> Json:
        return server.ok("GET", f"{PLAYGROUND}/globals")

    def pick_elsewhere(self, server: Server) -> None:
        server.ok("POST", f"{FLOW}/choose", {"turn": server.ok("GET", FLOW)["turn"], "choice": 1})

    def test_replay_and_restart_keep_the_flow_and_count_its_shared_writes_once(self) -> None:
        server, page = self.begin(GUESTS), self.browser
        token = server.ok("POST", f"{FLOW}/tokens")["token"]
        for button in "Replay", "Eat", "Restart":
            self.use(button)
        self.assertEqual(page.text(".line"), "Guest 1 has 0. 7")
        self.assertEqual(server.ok("GET", FLOW, token=token)["turn"], 4)
        self.assertEqual(self.shared(server), {"guests": 1, "pies": 9})

        # The other flow's writes come after this one's, which can then not be undone.
        page.click("New flow")
        page.wait_for(f"{SECOND}:focus-within", "Guest 2")
        self.use("Replay")
        self.use("Eat")
        self.use("Eat", SECOND)
        self.use("Replay")
        self.assertEqual(self.shared(server), {"guests": 2, "pies": 7})
        self.set_variable("pies", "20")
        self.use("Replay")
        self.assertEqual(self.shared(server), {"guests": 2, "pies": 19})

    def test_replay_keeps_what_the_writer_set_before_a_pick_that_was_undone(self) -> None:
        page = self.browser
        self.begin(GUESTS)
        self.use("Eat")
        self.set_variable("gold", "5")
        for button in "Eat", "Back", "Replay":
            self.use(button)
        self.assertEqual(page.text(".line"), "Guest 1 has 0. 7 8 left, and 5 gold. 11")
        self.use("Back")
        self.use("Replay")
        self.assertEqual(page.text(".line"), "Guest 1 has 5. 7")
        self.use("Restart")
        self.assertEqual(page.text(".line"), "Guest 1 has 0. 7")

    def test_it_asks_before_it_undoes_a_players_picks_and_the_player_is_told(self) -> None:
        server, page = self.begin(ROUNDS), self.browser
        self.use("Go round")
        self.pick_elsewhere(server)
        for button in "Back", "Replay", "Restart":
            page.click(button, ".actions")
            page.wait_for("dialog", "undo 1 pick that this tab did not make")
            page.press("Enter")
            page.wait_until("!document.querySelector('dialog, .acting')")
        self.assertEqual(server.ok("GET", FLOW)["turn"], 3)
        page.click("Back", ".actions")
        page.click("Undo them", "dialog")
        eventually(lambda: page.text(".line") == "Round 1. 1")

        token = server.ok("POST", f"{FLOW}/tokens")["token"]
        page.open(f"{server.link}play#world=playground&flow=1&token={token}")
        page.wait_for(".transcript", "Round 3. The story has been moved to another point.")
        server.ok("POST", f"{FLOW}/restart")
        page.wait_for(".turn:last-child", "The story has been moved to another point. It goes on from here. Round 1.")

    def test_replay_plays_a_knot_whose_body_was_replaced(self) -> None:
        server, page = self.begin(YARD + OLD_YARD, "--watch"), self.browser
        self.pick_elsewhere(server)
        page.wait_for(FIRST, "Mud.")
        self.edit(OLD_YARD, NEW_YARD)
        page.wait_for(".prompt", "An edit has removed this flow's place. It keeps its variables. It needs")
        page.wait_for(".state", "They can be set once the flow goes on.")
        self.assertEqual(page.evaluate("document.querySelector('.variables input').value"), "3")
        self.assert_usable("stuck.png")
        self.use("Replay", ".actions")
        page.wait_for(".choices", "Whistle")

        self.use("Whistle")
        self.edit(NEW_YARD, OLD_YARD)
        self.use("Replay with the edit")
        page.wait_for(".choices", "Dig")

    def test_replay_starts_a_flow_again_whatever_its_first_turn_came_to(self) -> None:
        head = "INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\nEXTERNAL ask()\nVAR gold = 3\n-> yard\n=== yard\n"
        server, page = self.begin(head + OLD_YARD, "--watch", "--async", "ask"), self.browser
        bodies = {NEW_YARD: "Whistle", "-> wait_for_timer(timer_start(600)) -> END\n": "Asleep until a timer",
                  "~ gold = ask()\n-> END\n": "ask() returns", "{gold / 0} -> END\n": "division by zero",
                  "Bye. -> END\n": "THE END"}
        for version, (body, shown) in enumerate(bodies.items(), 2):
            self.save("story.ink", head + body)
            page.wait_for("#notices", f"as version {version}:")
            self.use("Replay", ".actions")
            page.wait_for(FIRST, shown)
            self.assertEqual(page.evaluate("document.querySelectorAll('.turn').length"), 1)
        self.assertEqual([flow["flow"] for flow in server.ok("GET", f"{PLAYGROUND}/flows")["flows"]], [1])
        eventually(lambda: not server.ok("GET", f"{PLAYGROUND}/handles")["handles"])
