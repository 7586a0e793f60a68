// Plays stories/smithy.ink through the types that openapi-typescript makes of /openapi.json, with no casts.

import createClient from "openapi-fetch";
import type { components, paths } from "./troupe.js";

type Turn = components["schemas"]["Turn"];

function answerOf<T>({ data, error }: { data?: T; error?: components["schemas"]["Error"] }): T {
  if (data === undefined) throw new Error(`${error?.error.code}: ${error?.error.message}`);
  return data;
}

function linesOf(turn: Turn): string[] {
  return turn.events.flatMap((event) => event.line ?? []);
}

export async function play(baseUrl: string, adminToken: string) {
  const clientWith = (token: string) => createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
  const admin = clientWith(adminToken);
  const world = "typed";

  const first = answerOf(await admin.POST("/v1/worlds/{world}/flows", {
    params: { path: { world }, header: { "Idempotency-Key": "first" } },
    body: { key: "ann", variables: { bag: { $list: ["Wares.rope"] } } },
  }));
  const token: string = first.token;
  const player = clientWith(token);
  const params = { path: { world, flow: first.flow } };

  const globals = answerOf(await admin.PATCH("/v1/worlds/{world}/globals", {
    params: { path: { world } },
    body: { variables: { gold: 9 } },
  }));
  const waiting = answerOf(await player.POST("/v1/worlds/{world}/flows/{flow}/choose", {
    params,
    body: { turn: first.turn, choice: 1 },
  }));
  const forged = answerOf(await admin.POST("/v1/worlds/{world}/flows/{flow}/resolve", {
    params,
    body: { turn: waiting.turn, result: "a sword" },
  }));
  const echoed = answerOf(await admin.POST("/v1/worlds/{world}/flows/{flow}/call", {
    params,
    body: { function: "echo", arguments: [7] },
  }));
  const save = answerOf(await admin.GET("/v1/worlds/{world}/flows/{flow}/save", { params }));
  const imported = answerOf(await admin.PUT("/v1/worlds/{world}/flows/{flow}/save", { params, body: { save } }));
  const listed = answerOf(await admin.GET("/v1/worlds/{world}/flows", {
    params: { path: { world }, query: { status: "choosing" } },
  }));
  const refused = await player.POST("/v1/worlds/{world}/flows/{flow}/choose", {
    params,
    // @ts-expect-error: a pick must name its turn.
    body: { choice: 1 },
  });

  return {
    lines: [...linesOf(first), ...linesOf(forged)],
    gold: globals["gold"],
    call: waiting.events.at(-1)?.call,
    echoed: echoed.result,
    offer: imported.turn?.events.at(-1)?.choices?.map((choice) => choice.text),
    keys: listed.flows.map((flow) => flow.key),
    refusal: refused.error?.error.code,
  };
}
