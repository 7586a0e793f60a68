"""The player's page, in headless Chromium."""

from pathlib import Path

from harness import FLOWS, GLOBALS, STORIES, WORLD, eventually, path_of
from pages import ROUNDS, PageTest

TRANSLATED = Path(__file__).parents[2] / "examples/translation"
INN = "# title: The Drowned Lantern\n# author: A. Ferryman\n" + (STORIES / "inn.ink").read_text()


class Player(PageTest):
    def setUp(self) -> None:
        super().setUp()
        self.browser.resize(390, 880)

    def test_the_bare_address_of_an_open_server_is_a_book_that_keeps_its_place(self) -> None:
        server, page = self.serve(INN, "--open"), self.browser
        page.open(server.link)
        page.wait_for("main", "The Drowned Lantern A. Ferryman Begin")
        self.assert_usable("title.png")
        self.assertEqual(server.ok("GET", "/v1/worlds")["worlds"], [])
        page.press("Enter")
        page.wait_for(".choices", "Buy a pie")
        page.press("1")
        page.wait_for(".transcript", "It is eel")
        self.assertIn("It is eel", page.evaluate("document.activeElement.innerText"))
        self.assert_usable("player.png")
        self.assertNotRegex(page.text("body"), "scene|coins|Flow")

        page.press("3")
        page.wait_for(".prompt", "Time passes")
        server.ok("PATCH", "/v1/worlds/public/globals", {"variables": {"bell_rung": True}})
        page.wait_for("#announcer", "The bell wakes you.")
        told = page.text(".transcript")
        page.reload()
        page.wait_for(".transcript", told)
        self.assertEqual(len(server.ok("GET", "/v1/worlds/public/flows")["flows"]), 1)

        server.ok("DELETE", "/v1/worlds/public")
        page.wait_for("body", "Your place in this story is no longer there. You can begin again. × The Drowned")

    def test_a_double_click_or_tap_or_a_number_of_two_digits_takes_one_turn(self) -> None:
        offer = "".join(f"+ [Door {door}] Behind {door}. -> hall\n" for door in range(1, 13))
        server, page = self.serve(f"- (hall) Doors.\n{offer}"), self.browser
        turn = server.create()
        self.play(server.link, turn)
        # A browser counts a mouse's second click as one, and may not a finger's.
        for number, count in (3, 2), (4, 1):
            page.evaluate("scrollTo(0, document.body.scrollHeight)")
            place = page.place_of(f"Door {number}")
            page.click_at(place)
            page.wait_for(".transcript", f"Behind {number}.")
            page.evaluate("scrollTo(0, document.body.scrollHeight)")
            self.assertAlmostEqual(page.place_of(f"Door {number}")["y"], place["y"], delta=10)
            page.click_again(count)
        page.change_timers("100 * ms")
        page.press("1", "2")
        page.wait_for(".transcript", "Behind 12.")
        page.press("1", "3", " ", "1", "Enter")
        page.wait_for(".transcript", "Behind 1.")
        turns = server.ok("GET", path_of(turn, "/transcript"))["turns"]
        self.assertEqual([later["pick"]["choice"] for later in turns[1:]], [3, 4, 12, 1])

    def test_a_long_turn_opens_at_its_first_line_and_the_ending_is_plain(self) -> None:
        speech = "".join(f"Line {number} of <b>it</b>.\n" for number in range(80))
        server, page = self.serve(f"{speech}+ [Listen]\n- {speech}-> END\n"), self.browser
        self.play(server.link, server.create())
        self.assertEqual(page.evaluate("scrollY"), 0)
        page.press("1")
        page.wait_for(".ending", "THE END")
        self.assertLess(abs(page.evaluate("document.querySelector('.picked').getBoundingClientRect().top") - 50), 50)
        self.assertIn("Line 79 of <b>it</b>.", page.text(".turn:last-child"))

    def test_a_reload_shows_every_turn_and_a_story_error_gives_nothing_away(self) -> None:
        server, page = self.serve(ROUNDS.replace("Stopped.", "{1 / 0}"), "--open"), self.browser
        page.open(server.link)
        page.click("Begin")
        for number in range(1, 7):
            page.wait_for(".transcript", f"Round {number}.")
            page.press("1" if number < 6 else "2")
        page.wait_for(".prompt", "Something went wrong in the story")
        page.reload()
        page.wait_for(".transcript", " Go round ".join(f"Round {number}." for number in range(1, 7)))
        self.assertNotRegex(page.text("body"), "division|story.ink")
        page.click("Begin again")
        eventually(lambda: page.text(".transcript") == "Round 1.")

    def test_a_stranger_begins_again_in_mid_story_once_they_are_sure(self) -> None:
        server, page = self.serve(ROUNDS, "--open"), self.browser
        page.open(server.link)
        page.click("Begin")
        page.click("Go round")
        page.wait_for(".transcript", "Round 2.")
        page.click("Begin again")
        page.wait_for("footer", "You will lose your place.")
        self.assert_usable("again.png")
        page.press("Enter")
        self.assertEqual((page.text("footer"), page.text(".line")), ("Begin again", "Round 1. Round 2."))
        page.press("Enter", "Tab", "Enter")
        eventually(lambda: page.text(".transcript") == "Round 1.")
        self.play(server.link, server.create())
        self.assertEqual(page.text("footer"), "")

    def test_a_failure_to_reach_the_server_is_withdrawn_when_it_is_back(self) -> None:
        server, page = self.serve(ROUNDS, "--open"), self.browser
        relay = self.relay(server)
        page.open(relay.link)
        page.wait_for("main", "Begin")
        page.change_timers("ms < 3000 ? 20 : ms")
        for control, place in ("Begin", "#notices"), ("Go round", ".remark"):
            page.place_of(control)
            server.stop()
            page.click(control)
            page.wait_for(place, "The server cannot be reached.")
            server = self.serve(None, "--open")
            relay.upstream = server.port
            eventually(lambda: not page.text(place))
            page.click(control)
        page.wait_for(".transcript", "Round 2.")

    def test_a_slow_lost_or_refused_pick_is_told_in_plain_words(self) -> None:
        server, page = self.serve("inn.ink"), self.browser
        relay, turn = self.relay(server), server.create()
        self.play(relay.link, turn)
        page.change_timers("ms < 3000 ? 1 : ms")
        relay.fault = "502"
        page.press("1")
        page.wait_for(".remark", "The server is not available just now.")
        relay.fault = "drop the request"
        page.press("1")
        page.wait_for(".remark", "The server cannot be reached.")
        relay.fault = "drop the answer"
        page.press("1")
        page.wait_for(".transcript", "It is eel")
        relay.fault = ""
        self.assertEqual((server.ok("GET", GLOBALS)["pies"], page.text(".remark")), (1, ""))

        server.ok("PATCH", GLOBALS, {"variables": {"pies": 0}})
        page.press("1")
        page.wait_for(".transcript", "“Buy a pie” is no longer possible.")

        relay.picks_pass.clear()
        page.press("1")
        page.wait_for("[aria-busy]", "Put the kettle on")
        server.choose(server.read(turn), "Ring the ferry bell")
        page.wait_for(".turn:last-child", "Ring the ferry bell The sound rolls out")
        page.wait_for(".remark", "“Put the kettle on” was not taken")
        self.assertNotIn("kettle", page.text(".transcript"))

    def test_it_is_in_the_players_language_until_they_pick_another(self) -> None:
        catalogs = [flag for name in ("fr.xlf", "ru.csv") for flag in ("--locale", str(TRANSLATED / name))]
        server, page = self.serve(None, *catalogs, file=str(TRANSLATED / "toll.ink")), self.browser
        page.call("Emulation.setUserAgentOverride", userAgent="", acceptLanguage="sv,fr-CA,en")
        self.addCleanup(page.call, "Emulation.setUserAgentOverride", userAgent="", acceptLanguage="en")
        self.play(server.link, server.create())
        page.wait_for(".turn[lang=fr]", "Halte")
        page.press("3")
        page.wait_for("[lang=fr] .ending", "FIN")
        self.assert_usable("french.png")
        page.select(".language", "ru")
        page.wait_for(".turn[lang=ru]", "Стой!")
        page.select(".language", "und")
        page.wait_for(".transcript", "Halt!")
        page.reload()
        page.wait_for(".transcript", "Halt!")

    def test_it_goes_on_after_a_restart_and_says_when_its_flow_is_gone(self) -> None:
        server, page = self.serve(ROUNDS), self.browser
        relay = self.relay(server)
        self.play(relay.link, server.create())
        server.stop()
        page.wait_for("#notices", "The connection to the server is lost.")
        server = self.serve(None)
        relay.upstream = server.port
        eventually(lambda: not page.text("#notices"))
        page.press("1")
        page.wait_for(".transcript", "Round 1. Go round Round 2.")
        self.assertEqual(server.ok("GET", FLOWS)["flows"][0]["turn"], 2)
        server.ok("DELETE", WORLD)
        page.wait_for("main", "This link does not lead to a story any more.")
