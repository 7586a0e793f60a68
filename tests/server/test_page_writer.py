"""The writer's page, in headless Chromium."""

from harness import ADMIN, Json, eventually, lines
from pages import FIRST, PLAYGROUND, ROUNDS, SECOND, WritersPageTest
from stores import about_sqlite

TILL = """EXTERNAL price()
VAR paid = 0
- (till) The till is open.
~ paid = price()
Half is {paid / 2}.
+ [Again] -> till
+ [Share it] Each gets {10 / (paid - paid)}. -> END
=== closing
The till has {paid}. -> END
"""

RACE = """INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL pay()
#@world
VAR pies = 1
-> shop
=== shop
The shop smells of eel.
+ {pies > 0} [Order a pie] -> oven
+ [Leave] -> street
=== oven
-> wait_for_timer(timer_start(600)) ->
{not pay(): -> street}
{RANDOM(1, 20) < 20: -> street}
~ pies--
Each guest gets {6 / pies} slices.
-> street
=== street
Rain again.
-> END
=== attic
Nobody comes here.
-> END
"""

LAST_PIE = """#@world
VAR pies = 1
- (shop)
+ {pies > 0} [Ask for a pie] That one?
    + + [Pay]
        ~ pies--
        Enjoy it. -> END
+ [Try the cellar] -> cellar
=== cellar
The door locks behind you.
+ [Knock] -> cellar
"""


class Writer(WritersPageTest):
    def open_finding(self, kind: str) -> None:
        findings = self.browser.evaluate("[...document.querySelectorAll('.finding b')].map((it) => it.innerText)")
        before = self.browser.evaluate("location.hash")
        self.browser.click("Open as a flow", f".finding:nth-child({findings.index(f'{kind} at ') + 1})")
        self.browser.wait_until(f"location.hash != '{before}'")
        self.browser.wait_for("#notices", "The finding has been played in a new world.")

    def places(self, within: str) -> Json:
        return self.browser.evaluate(f"[...document.querySelectorAll('{within} .place')].map((it) => it.title)")

    def test_opening_or_mistyping_a_world_writes_nothing(self) -> None:
        server, page = self.serve("inn.ink"), self.browser
        server.create(key="ann")
        before = self.stored("worlds", "flows", "entries")
        self.sign_in(server.link)
        page.wait_for("main", "Try your story")
        self.assert_usable("first.png")
        for name, shown in ("ww", "There is no world named “ww”"), ("w", "Shared by the world".upper()):
            page.type(".world-form input", name)
            page.press("Enter")
            page.wait_for("main", shown)
        page.click("Flows")
        page.click("ann")
        page.wait_for(FIRST, "Buy a pie")
        page.press(" ", "Enter", "1")
        self.assertEqual(page.text(".choice"), "")
        self.assertEqual(self.stored("worlds", "flows", "entries"), before)
        page.click("Play this flow…")
        page.click("Play it", "dialog")
        page.click("Ring the ferry bell")
        page.wait_for(FIRST, "The sound rolls out")
        self.assertIn("turn 2", page.text(FIRST))

    def test_two_flows_share_a_world_and_each_wait_can_be_skipped_or_undone(self) -> None:
        server, page = self.begin("inn.ink"), self.browser
        page.press("2")
        page.wait_for(FIRST, "Asleep until a timer runs out, in 1:")
        page.tab_to("New flow")
        page.press("Enter")
        page.wait_until(f"document.querySelector('{SECOND}:focus-within') !== null")
        page.press("1")
        page.wait_for(SECOND, "It is eel")
        page.wait_until("[...document.querySelectorAll('.variables input')].map((it) => it.value) == 'false,2,1,3'")
        self.assertEqual(self.places(f"{SECOND} .turn"), [f"story.ink:{line}" for line in (13, 17, 18, 21, 17)])
        self.assert_usable("writer.png")

        page.click("Back", SECOND)
        eventually(lambda: "It is eel" not in page.text(SECOND))
        self.assertEqual(server.ok("GET", f"{PLAYGROUND}/globals")["pies"], 2)
        page.press("3")
        page.wait_for(SECOND, "Asleep until ferry_is_in() is true (story.ink:26).")
        page.click("Skip the wait", SECOND)
        page.wait_for(SECOND, "The bell wakes you.")
        self.assertEqual(server.ok("GET", f"{PLAYGROUND}/globals")["bell_rung"], False)
        page.click("Skip the wait", FIRST)
        page.wait_for(FIRST, "The kettle sings.")
        page.click("Back", FIRST)
        page.wait_for(FIRST, "Asleep until a timer runs out, in ")

        told = page.text(".transcript")
        page.reload()
        page.wait_for(".transcript", told)
        page.click("story.ink:13", SECOND)
        page.wait_for(".source :focus", "Rain follows you into the Drowned Lantern.")
        page.press("Escape", "ArrowDown")
        self.assertEqual(page.evaluate("document.activeElement.title"), "story.ink:17")
        self.assert_usable("source.png")
        page.resize(390, 760)
        self.assert_usable("writer-phone.png")

        page.click("Reset…")
        page.click("Reset the world", "dialog")
        eventually(lambda: "Rain follows you" in page.text(FIRST) and not page.text(SECOND))
        self.assertEqual(server.ok("GET", f"{PLAYGROUND}/globals"), {"bell_rung": False, "guests": 1, "pies": 2})

    def test_it_starts_at_a_knot_and_plays_a_turn_again_with_other_variables(self) -> None:
        page = self.browser
        self.begin("INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\nVAR gold = 0\n+ [In] -> shop(1)\n"
                   "=== shop(price)\nIt costs {price}.\n<- offer_for_timer(timer_start(600), -> shut)\n"
                   "+ {gold >= price} [Buy] -> END\n+ [Look] -> END\n=== shut\nIt shuts. -> END\n")
        page.press("1")
        page.wait_for(FIRST, "The story goes to shut when a timer runs out")
        self.set_variable("gold", "2.5")
        page.click("Replay", FIRST)
        page.wait_for(f"{FIRST} .choices", "Buy")
        self.assertEqual(page.text(FIRST).count("It costs 1."), 1)
        page.click("Skip the wait")
        page.wait_for(FIRST, "It shuts.")

        page.click("Start at…")
        page.type("dialog input", "shop")
        page.press("Enter")
        page.wait_for("dialog .error", "argument")
        self.assert_usable("knot.png")
        page.press("Tab", "7", "Enter")
        page.wait_for(f"{SECOND}:focus-within", "It costs 7.")
        self.assertRegex(page.text(".state h3"), "ONLY IN FLOW [^1]")
        self.set_variable("gold", "9")
        page.click("Replay", SECOND)
        page.wait_for(f"{SECOND} .choices", "Buy")

    def test_a_call_is_answered_or_failed_and_the_flow_goes_on_after_an_error(self) -> None:
        server, page = self.begin(TILL, "--async", "price"), self.browser
        page.press("Enter")
        page.wait_for(".call", "What should price return?")
        self.assertEqual(server.ok("GET", f"{PLAYGROUND}/flows")["flows"][0]["status"], "waiting")
        page.type(".call input", "5.0")
        page.wait_for(".call", "That is a float.")
        self.assert_usable("call.png")
        page.press("Enter")
        page.wait_for(FIRST, "Half is 2.5.")
        page.wait_until("document.querySelector('.variables input')?.value == '5.0'")

        page.press("1")
        page.click("Fail the call")
        page.wait_for(".story-error", "the writer failed the call")
        page.click("Go back a turn")
        page.type(".call input", "5")
        page.press("Enter")
        page.wait_for(FIRST, "Half is 2.")
        page.click("Share it")
        page.wait_for(".story-error .link", "story.ink:7")
        self.assert_usable("error.png")
        page.click("Go on from a knot…")
        page.type("dialog input", "closing")
        page.press("Enter")
        page.wait_for(FIRST, "The till has 5.")

    def test_it_says_what_a_reload_changed_and_what_the_compiler_said(self) -> None:
        page = self.browser
        self.begin("Yes.\n+ [Go] -> yard\n=== yard\nMud, <>\nand more mud.\nYes.\n+ [Wait] -> END\n", "--watch")
        page.press("1")
        page.wait_for(FIRST, "more mud")
        self.assertEqual(self.places(".line"), ["story.ink:1", "story.ink:5", "story.ink:6"])
        self.edit("+ [Go] -> yard", "\n+ [Go] -> yrad")
        page.click("story.ink:3", ".fault")
        page.wait_for(".source :focus", "+ [Go] -> yrad")
        page.wait_for(".side", "Line 3 of the refused edit")
        self.assert_usable("refused.png")
        page.click("story.ink:6", FIRST)
        page.wait_for(".source :focus", "Yes.")
        self.save("story.ink", "VAR mood = 1\n" + self.story.read_text().replace("\n+ [Go] -> yrad", "+ [Go] -> yard")
                  + "+ [Dig <img src=x>] -> END\n=== loft\nDust.\n")
        page.wait_for("#notices", "as version 2: 4 lines added and 0 removed; "
                                  "added the knot loft; added the variable mood.")
        page.wait_for("#notices", "1 compiler warning story.ink:11")
        page.wait_for(".choices", "Dig <img src=x>")
        page.click("Reloaded")
        page.wait_for(".changes", "story.ink:1 + VAR mood = 1")
        eventually(lambda: (page.text(".fault"), self.places(".line")[2]) == ("", "story.ink:7"))
        self.assert_usable("reload.png")

        self.save("story.ink", "-> loft\n=== loft\nDust. -> END\n")
        page.click("Go on from a knot…")
        page.type("dialog input", "loft")
        page.press("Enter")
        page.wait_for(FIRST, "Dust.")

    def test_it_says_that_a_shared_variables_new_first_value_needs_a_reset(self) -> None:
        shared = "CONST MANY = 2\n#@world\nVAR pies = MANY\n#@world\nVAR ale = 1\n"
        server, page = self.begin(shared + ROUNDS, "--watch"), self.browser
        self.edit("2\n#@world\nVAR pies = MANY\n#@world\nVAR ale = 1", "5\n#@world\nVAR pies = MANY\n#@world\n"
                  "VAR ale=1 // Enough.")
        page.wait_for("#notices", "changed the first value of the shared variable pies, which applies only to a new")
        self.assertEqual(server.ok("GET", f"{PLAYGROUND}/globals")["pies"], 2)
        self.assert_usable("first-value.png")
        page.press("1")
        page.wait_for(FIRST, "Round 2.")
        self.assertNotIn("Reloaded", page.text("#notices"))
        page.click("Reset this world…")
        page.click("Reset the world", "dialog")
        page.wait_until("[...document.querySelectorAll('.variables input')].map((it) => it.value) == '1,5'")
        self.assertEqual(page.text("#notices"), "")

    def test_a_slip_in_a_value_does_not_make_a_string(self) -> None:
        server, page = self.begin(f"VAR gold = 1\n{ROUNDS}"), self.browser
        for typed, meant in ("True", "true"), ("1,5", "a number"), ("(rope", "a list"), ("ten", "an int"):
            page.type(".variables input", typed)
            page.press("Enter")
            page.wait_for(".variables .error", f"That would be a string. Write {meant}")
        self.assertEqual(server.ok("GET", f"{PLAYGROUND}/flows/1/variables"), {"gold": 1})
        self.set_variable("gold", '"True"')
        page.type(".variables input", "ten")
        page.press("Enter")
        page.wait_for("#announcer", 'gold is now "ten"')

    def test_a_flow_changes_language_and_follows_a_watched_translation(self) -> None:
        catalog = "source,translation,language\nHello.,Bonjour.,fr\nWait,Attendre,fr\n"
        self.save("fr.csv", catalog)
        self.begin("Hello.\n+ [Wait] -> END\n", "--locale", "fr.csv", "--watch")
        self.browser.select(".pane select", "fr")
        self.browser.wait_for(FIRST, "Bonjour.")
        eventually(lambda: self.places(".line") == ["story.ink:1"])
        self.save("fr.csv", catalog.replace("Attendre", "Patienter"))
        self.browser.wait_for("#notices", "as version 2: fr.csv changed.")
        self.browser.wait_for(".choices", "Patienter")

    def test_a_finding_and_a_knot_of_the_map_open_as_flows(self) -> None:
        for scope in "isolated", "shared":
            server, page = self.serve(RACE, "--async", "pay", "--scope", scope, database=scope), self.browser
            self.sign_in(server.link)
            page.click("Start a flow")
            page.click("Check", "[role=tablist]")
            page.type(".check input", "1")
            page.click("Check the story")
            page.wait_for(".finding", "error at story.ink:16: division by zero")
            page.click("Open as a flow")
            page.wait_for("#notices", "The finding has been played in a new world.")
            page.wait_for(f"{FIRST} .story-error", "division by zero")
            self.assertEqual(self.places(".line"), ["story.ink:8", "story.ink:16"])
            self.assertEqual(server.ok("GET", f"{PLAYGROUND}/globals"), {"pies": 1})
        page.click("attic", ".map")
        page.wait_for(".check", "attic story.ink:21 Nothing leads there")
        self.assert_usable("writer-check.png")
        page.click("Start a flow here")
        page.wait_for(SECOND, "Nobody comes here.")
        page.click("Go back a turn", FIRST)
        page.wait_for(f"{FIRST} .call", "pay() returns")

    def test_a_race_a_false_assertion_and_a_trap_open_as_flows(self) -> None:
        page = self.browser
        self.begin(LAST_PIE)
        page.click("Check", "[role=tablist]")
        page.type(".check .field:nth-child(2) input", "2")
        page.type(".check .field:nth-child(3) input", "pies >= 0")
        page.press("Enter")
        page.wait_for(".results", "2 findings.")
        page.wait_for(".finding", "with pies = -1 (flow B)")
        self.open_finding("assert")
        page.wait_for(f"{SECOND}.active", "The checker's finding: assert at story.ink:6: 'pies >= 0' is false")
        self.assertEqual((page.text(".pane h2"), page.text(f"{FIRST} .story-error")), ("Flow A Flow B", ""))
        self.assertEqual([page.text(pane).count("Enjoy it.") for pane in (FIRST, SECOND)], [1, 1])
        page.click("Variables")
        page.wait_until("document.querySelector('.variables input')?.value == '-1'")
        page.click("Back", SECOND)
        page.wait_for(f"{SECOND} .choices", "Pay")
        self.assertEqual(page.text(".pane .story-error"), "")
        page.wait_until("document.querySelector('.variables input')?.value == '0'")
        page.click("Check", "[role=tablist]")
        self.open_finding("trap")
        page.wait_for(".panes", "The door locks behind you.")
        page.wait_for(".pane .story-error", "The checker's finding: trap at story.ink:11: no ending can be reached")

    def test_a_shared_variable_wakes_a_sleeper_whose_lines_are_in_another_file(self) -> None:
        page = self.browser
        self.save("bed.ink", "\n" * 1230 + "=== bed\n-> wait_until(-> is_day) ->\nMorning. -> END\n")
        self.begin("INCLUDE troupe.ink\nINCLUDE bed.ink\n#@world\nVAR day = false\nNight.\n-> bed\n"
                   "=== function is_day\n~ return day\n")
        page.wait_for(FIRST, "Asleep until is_day() is true (bed.ink:1232).")
        self.set_variable("day", "true")
        page.wait_for(FIRST, "Morning. 1233 THE END")
        short, long = page.evaluate("[...document.querySelectorAll('.place')].map((it) => it.offsetHeight)")
        self.assertEqual(long, short)
        page.click("bed.ink:1233", FIRST)
        page.wait_for(".source :focus", "Morning. -> END")

    def test_share_makes_a_players_link(self) -> None:
        server, page = self.begin(ROUNDS, "--open"), self.browser
        links = []
        for whom in "With one player", "With anyone":
            page.click("Share…", ".tools")
            page.click(whom)
            page.click("Make the link")
            links.append(page.wait_until("document.querySelector('dialog input[readonly]')?.value"))
            self.assert_usable("share.png")
            page.press("Escape")
            page.wait_until("!document.querySelector('dialog')")
        self.assertNotIn(ADMIN, "".join(links))
        page.open(links[0])
        page.click("Go round")
        page.wait_for(".transcript", "Round 2.")
        self.assertEqual(lines(server.ok("GET", f"{PLAYGROUND}/flows/2")), ["Round 2."])
        page.open(links[1])
        page.click("Begin")
        page.wait_for(".transcript", "Round 1.")

    @about_sqlite
    def test_it_goes_on_after_a_restart_and_explains_a_new_database(self) -> None:
        server, page = self.serve(ROUNDS, token=""), self.browser
        relay = self.relay(server)
        link = f"{relay.link}#{server.link.split('#')[1]}"
        page.open(link)
        page.click("Start a flow")
        page.click("Go round")
        page.wait_for(FIRST, "Round 2.")
        server.stop()
        page.wait_for("#notices", "connection to the server is lost")
        server = self.serve(None, token="")
        relay.upstream = server.port
        page.click("Go round")
        page.wait_for(FIRST, "Round 3.")
        page.evaluate("sessionStorage.clear()")
        page.open(link)
        page.wait_for(FIRST, "Round 3.")

        server.stop()
        server = self.serve(None, token=link.split("=")[1], database="new.db")
        relay.upstream = server.port
        page.wait_for("main", "“playground” is gone It was deleted, or the server now has another database.")
        server.stop()
        relay.upstream = self.serve(None, database="new.db").port
        page.wait_for("main", "The server does not take this page's admin token.")
        page.type("input", ADMIN)
        page.press("Enter")
        page.wait_for("main", "Try your story")

    def test_it_says_when_its_world_is_held_back_or_deleted(self) -> None:
        server, page = self.begin(f"VAR kept = 1\n{ROUNDS}"), self.browser
        server.ok("POST", "/v1/stories/default/versions", {"source": ROUNDS})
        server.ok("POST", "/v1/stories/default/versions/2/activate")
        page.wait_for("#notices", "This world stays on version 1")
        server.ok("DELETE", f"{PLAYGROUND}/flows/1")
        page.wait_for("#notices", "Flow 1 has been deleted.")
        server.ok("DELETE", PLAYGROUND)
        page.wait_for("main", "The world “playground” is gone")
        page.click("Make it, and start a flow")
        page.wait_for(FIRST, "Round 1.")
