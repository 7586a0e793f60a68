// The server that one would write with Node and inkjs, to compare `troupe serve` with.
//
//     TROUPE_ADMIN_TOKEN=... node server_baseline.mjs STORY.json FILE_OR_POSTGRESQL_URL [--group]
//
// It makes the same promise, with the same settings: a turn is answered after its flow's state is synced. It keeps
// each flow's Story in memory, prepares its statements once, and stores no history. Each turn is one transaction;
// with --group, the turns that gather during one transaction share the next.

import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { Story } = require("inkjs");

const [storyFile, location, mode] = process.argv.slice(2);
const compiled = JSON.parse(readFileSync(storyFile, "utf8").replace(/^\uFEFF/, ""));
const digest = (text) => createHash("sha256").update(text).digest("hex");
const admin = digest(`Bearer ${process.env.TROUPE_ADMIN_TOKEN}`);

const table = "CREATE TABLE flows (id INTEGER PRIMARY KEY, digest TEXT, turn INTEGER, body TEXT, save TEXT)";
const onConflict = "ON CONFLICT (id) DO UPDATE SET turn = excluded.turn, body = excluded.body, save = excluded.save";

// Each of these gives a function that commits rows.
function openSqlite() {
  const database = new (require("better-sqlite3"))(location);
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  database.pragma("wal_autocheckpoint = 4000");
  database.exec(table);
  const put = database.prepare(`INSERT INTO flows VALUES (?, ?, ?, ?, ?) ${onConflict}`);
  return database.transaction((rows) => rows.forEach((row) => put.run(row)));
}

async function openPostgres() {
  const pool = new (require("pg").Pool)({ connectionString: location });
  await pool.query(table);
  // A parameter for each value is faster than an array for each column, which `pg` would have to escape.
  const places = (_, row) => `(${[1, 2, 3, 4, 5].map((column) => `$${5 * row + column}`)})`;
  return (rows) => pool.query({
    name: `put ${rows.length}`, text: `INSERT INTO flows VALUES ${rows.map(places)} ${onConflict}`, values: rows.flat(),
  });
}

const commit = location.startsWith("postgresql://") ? await openPostgres() : openSqlite();
let gathered = [];
let committing = false;

async function store(row, answer) {
  if (mode !== "--group") {
    await commit([row]);
    return answer();
  }
  gathered.push({ row, answer });
  if (committing) return;
  committing = true;
  while (gathered.length > 0) {
    await new Promise(setImmediate);
    const turns = gathered;
    gathered = [];
    await commit(turns.map((turn) => turn.row));
    for (const turn of turns) turn.answer();
  }
  committing = false;
}

function step(flow, answer) {
  const { story } = flow;
  const events = [];
  while (story.canContinue) events.push({ line: story.Continue().trimEnd(), tags: story.currentTags });
  const choices = story.currentChoices.map(({ text, tags }) => ({ text, tags: tags ?? [] }));
  events.push(choices.length > 0 ? { choices } : { end: true });
  const body = JSON.stringify({ flow: flow.id, turn: ++flow.turn, events });
  store([flow.id, flow.digest, flow.turn, body, story.state.ToJson()], () => answer(body));
  // Parsing a story is inkjs's greatest cost, so a finished flow passes its Story on.
  if (choices.length === 0) {
    spare.push(story);
    flows.delete(flow.id);
  }
}

const flows = new Map();
const spare = [];
let lastId = 0;

function handle(request, body, reply) {
  const caller = digest(request.headers.authorization ?? "");
  const [, id] = request.url.match(/^\/v1\/worlds\/\w+\/flows(?:\/(\d+)\/choose)?$/) ?? [];
  const flow = flows.get(Number(id));
  if (caller !== admin && caller !== flow?.digest) return reply(403, "{}");
  if (id === undefined) {
    const token = randomBytes(24).toString("hex");
    spare.at(-1)?.ResetState();
    const made = { id: ++lastId, turn: 0, digest: digest(`Bearer ${token}`), story: spare.pop() ?? new Story(compiled) };
    flows.set(made.id, made);
    return step(made, (turn) => reply(201, `${turn.slice(0, -1)},"token":"${token}"}`));
  }
  if (flow?.turn !== body.turn) return reply(409, "{}");
  flow.story.ChooseChoiceIndex(body.choice - 1);
  step(flow, (turn) => reply(200, turn));
}

const server = createServer((request, response) => {
  let body = "";
  request.on("data", (part) => (body += part));
  request.on("end", () => handle(request, JSON.parse(body), (status, text) => {
    response.writeHead(status, { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(text) }).end(text);
  }));
});
server.keepAliveTimeout = 75_000;
server.listen(0, "127.0.0.1", () => console.log(`Serving at http://127.0.0.1:${server.address().port}/`));
