"""A client that openapi-typescript makes of /openapi.json compiles, and plays a story."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import ADMIN, Json, ServerTest

RUN = "console.log(JSON.stringify(await (await import('./play.js')).play(...process.argv.slice(1))))"


def objects_in(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from objects_in(inner)


class TypedClient(ServerTest):
    def output_of(self, *command: str) -> str:
        result = subprocess.run(command, cwd=self.folder / "client", capture_output=True, text=True, timeout=200)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_it_compiles_and_plays(self) -> None:
        server = self.serve("smithy.ink", "--cue", "clang", "--async", "order")
        client = shutil.copytree(Path(__file__).parent / "client", self.folder / "client")
        (client / "openapi.json").write_text(json.dumps(server.ok("GET", "/openapi.json")))
        self.output_of("npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")
        self.output_of("node_modules/.bin/openapi-typescript", "openapi.json", "-o", "troupe.d.ts")
        self.output_of("node_modules/.bin/tsc")
        played = self.output_of("node", "--input-type=module", "-e", RUN, f"http://127.0.0.1:{server.port}", ADMIN)
        self.assertEqual(json.loads(played), {
            "lines": ["You have 3 and rope.", "You have 9 and a sword."], "gold": 9, "call": "order", "echoed": 7,
            "offer": ["Forge", "Sell", "Nap", "Leave"], "keys": ["ann"], "refusal": "bad_request"})

    def test_no_schema_has_a_form_that_generators_misread(self) -> None:
        document = self.serve("barter.ink").ok("GET", "/openapi.json")
        for schema in objects_in(document):
            if "$ref" in schema:
                self.assertLessEqual(schema.keys(), {"$ref", "description"}, "the others are lost")
                section, name = schema["$ref"].split("/")[2:]
                self.assertIn(name, document["components"][section])
            if schema.get("type") in ("object", ["object", "null"]):
                self.assertTrue(schema.keys() & {"properties", "additionalProperties"}, f"{schema} is taken for empty")
