"""Translations of a version, a language for each flow, and turns that are read in another."""

import csv
import io
import json
import shutil
from pathlib import Path

from harness import FLOWS, STORY, WORLD, Json, Listener, Server, ServerTest, choices, lines, path_of
from test_manual import DOCS, follow

INK = """VAR gender = "secret-f"
VAR coins = 1
- (top) You are tired, with {coins} coins. #line:tired
+ [Rest]
  ~ coins++
  ~ gender = "m"
+ [Wait]
- -> top
=== function bark()
Halt!
"""
TIRED = "You are tired, with {coins} coins."
FRENCH = {TIRED: "{gender, select, secret_f {Lasse} other {Las}}, avec {coins, plural, one {un sou} other {# sous}}.",
          "Rest": "{gender, select, secret_f {Assise} other {Assis}}", "Wait": "Attendre", "Halt!": "Halte !"}
GERMAN = {TIRED: "Müde, mit {coins} Münzen.", "Rest": "Rasten"}


def catalog(language: str, translations: dict[str, str]) -> str:
    text = io.StringIO()
    rows = [(source, translation, language) for source, translation in translations.items()]
    csv.writer(text).writerows([("source", "translation", "language"), *rows])
    return text.getvalue()


def page(turn: Json) -> list[str]:
    return lines(turn) + choices(turn)


class Languages(ServerTest):
    def in_french(self, *flags: str) -> Server:
        self.save("fr.csv", catalog("fr", FRENCH))
        return self.serve(INK, "--locale", "fr.csv", *flags)

    def patch(self, server: Server, **upload: Json) -> Json:
        version = server.ok("POST", f"{STORY}/versions", upload)
        self.assertEqual(server.ok("POST", f"{STORY}/versions/{version['version']}/activate")["worlds_behind"], 0)
        return version

    def transcript(self, server: Server, turn: Json, query: str = "") -> list[list[str]]:
        return [lines(each) for each in server.ok("GET", path_of(turn, f"/transcript{query}"))["turns"]]

    def test_each_flow_has_its_own_and_changes_it_without_a_new_turn(self) -> None:
        server = self.in_french()
        ann, bob = server.create(language="fr-CA"), server.create()
        self.assertEqual((ann["language"], page(ann)), ("fr", ["Lasse, avec un sou.", "Assise", "Attendre"]))
        self.assertEqual(ann["events"][0]["utterances"], [{"id": "tired", "variant": "secret_f-one"}])
        self.assertEqual(page(bob), ["You are tired, with 1 coins.", "Rest", "Wait"])
        self.assertEqual((bob.get("language"), bob["events"][0]["utterances"][0]["id"]), (None, "tired"))

        token = bob["token"]
        reworded = server.ok("PUT", path_of(bob, "/language"), {"language": "fr"}, token=token)
        self.assertEqual((reworded["turn"], page(reworded)), (1, page(ann)))
        for _ in "first", "again":
            second = server.ok("POST", path_of(bob, "/choose"), {"turn": 1, "choice": 1}, token=token)
            self.assertEqual((second["pick"]["text"], lines(second)), ("Assise", ["Las, avec 2 sous."]))
        self.assertEqual(server.ok("GET", path_of(ann, "/language")), {"language": "fr-CA", "languages": ["fr"]})
        self.assertEqual(choices(server.ok("GET", path_of(bob, "?language=ja"), token=token)), ["Rest", "Wait"])
        self.assertEqual(lines(server.ok("POST", path_of(bob, "/call"), {"function": "bark"})), ["Halte !"])
        self.assertEqual(server.choose(second, 2)["pick"]["text"], "Attendre")
        self.assertEqual(self.transcript(server, bob, "?language=")[2], ["You are tired, with 2 coins."])
        self.assertEqual(server.refusal("PUT", path_of(bob, "/language"), {"language": "fr, en;q=0.9"})[0], 400)
        self.assertEqual(server.refusal("POST", FLOWS, {"language": "x" * 65})[0], 400)
        self.assertEqual(len(server.pages(FLOWS, "flows")), 2)

    def test_it_lasts_through_a_crash_and_an_export(self) -> None:
        server = self.in_french("--open")
        server.ok("PUT", WORLD, {"open": True})
        turn = server.ok("POST", FLOWS, {"language": "de"}, token=None)
        server.ok("PUT", path_of(turn, "/language"), {"language": "fr"})
        server.kill()
        server = self.in_french()
        self.assertEqual(server.choose(server.read(turn), "Assise")["pick"]["text"], "Assise")
        self.assertEqual(self.transcript(server, turn), [["Lasse, avec un sou."], ["Las, avec 2 sous."]])
        imported = server.ok("PUT", "/v1/worlds/copy/save", {"save": server.ok("GET", f"{WORLD}/save")})
        copy = server.ok("GET", f"/v1/worlds/copy/flows/{imported['flow_ids'][str(turn['flow'])]}")
        self.assertEqual(choices(copy), ["Assis", "Attendre"])

    def test_no_answer_or_stream_has_the_notes(self) -> None:
        server = self.in_french()
        headers = {"Idempotency-Key": "once"}
        first, again = (server.ok("POST", FLOWS, {"language": "fr"}, headers=headers) for _ in range(2))
        self.assertEqual(first, again)
        streams = [Listener(server.port, f"{path}/events?after=0") for path in (path_of(first), WORLD, "/v1")]
        shown = [first, server.read(first), *server.pages(path_of(first, "/transcript"), "turns"),
                 *(stream.next("turn") for stream in streams),
                 server.ok("PUT", path_of(first, "/save"), {"save": server.ok("GET", path_of(first, "/save"))})["turn"]]
        for turn in shown:
            self.assertEqual(choices(turn), ["Assise", "Attendre"])
            self.assertNotIn("notes", json.dumps(turn))

    def test_translations_belong_to_a_version(self) -> None:
        server = self.serve(INK)
        turn = server.create(language="fr")
        self.assertEqual(choices(turn), ["Rest", "Wait"])
        self.assertEqual(self.patch(server, translations={"fr.csv": catalog("fr", FRENCH)})["languages"], ["fr"])
        self.assertEqual((server.read(turn)["turn"], lines(server.read(turn))), (1, ["Las, avec un sou."]))
        turn = server.choose(server.read(turn), "Attendre")
        self.assertEqual(lines(turn), ["Lasse, avec un sou."])

        corrected = FRENCH | {TIRED: FRENCH[TIRED].replace("Lasse", "Fatiguée")}
        self.patch(server, translations={"fr.csv": catalog("fr", corrected)})
        self.assertEqual(lines(server.read(turn)), ["Fatiguée, avec un sou."])

        version = self.patch(server, source=INK.replace("are tired", "are so tired"),
                             translations={"de.csv": catalog("de", GERMAN)})
        self.assertEqual(version["languages"], ["de", "fr"])
        self.assertEqual(page(server.choose(turn, 2)), ["You are so tired, with 1 coins.", "Assise", "Attendre"])
        self.assertEqual(self.transcript(server, turn)[1], ["Lasse, avec un sou."])
        self.assertEqual(choices(server.ok("GET", path_of(turn, "?language=de"))), ["Rasten", "Wait"])

        self.assertEqual(self.patch(server, translations={"fr.csv": None})["languages"], ["de"])
        self.assertEqual(choices(server.choose(server.read(turn), 2)), ["Rest", "Wait"])
        server.ok("POST", f"{STORY}/rollback")
        self.assertEqual(choices(server.choose(server.read(turn), "Attendre")), ["Assise", "Attendre"])

    def test_a_broken_catalog_is_refused_with_its_entry(self) -> None:
        server = self.in_french()
        broken = {"translations": {"de.csv": catalog("de", {"Wait": "{Warten"})}}
        status, answer = server.ask("POST", f"{STORY}/versions", broken)
        self.assertEqual(status, 400)
        self.assertRegex(answer["error"]["message"], "de.csv: entry .*'Wait'.*never closed")
        self.assertEqual(server.refusal("POST", "/v1/stories/new/versions", broken)[0], 400)
        self.assertIn("cannot read no.csv", self.troupe("serve", "story.ink", "--locale", "no.csv").stderr)

    def test_the_manual_prints_what_it_shows(self) -> None:
        shutil.copytree(Path(__file__).parents[2] / "examples/translation", self.folder, dirs_exist_ok=True)
        server = self.serve(None, "--locale", "fr.xlf", "--locale", "ru.csv", file="toll.ink")
        follow(self, (DOCS / "server-languages.md").read_text(), server)
