// Requests to the server. One that gets no answer is sent again, in a way that cannot take effect twice.

import { parseJson, toJson } from "./json.js";
import { pause } from "./time.js";
import { words } from "./words.js";

/** In milliseconds. */
const RESTS_BEFORE_RETRIES = [300, 1000, 2500];
const PATIENCE = 15_000;

export class ApiError extends Error {
  /** @param {string} message @param {string} code the server's, or else empty @param {number} status or else 0 */
  constructor(message, code = "", status = 0) {
    super(message);
    this.code = code;
    /** The same request may work later. */
    this.passing = code === "" || [408, 429, 503].includes(status);
  }
}

/** @param {unknown} error @param {...string} codes */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/** Whether the same request may work later. @param {unknown} error */
export const isPassing = (error) => error instanceof ApiError && error.passing;

/** A handler for `catch`, which passes on any error but these refusals. @param {...string} codes */
export function ignoring(...codes) {
  return (/** @type {unknown} */ error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

/** @param {number} bytes */
export function randomText(bytes = 16) {
  return [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} world @param {number | string} [flow] */
export const pathOf = (world, flow) => `worlds/${encodeURIComponent(world)}${flow ? `/flows/${Number(flow)}` : ""}`;

/** A proxy's refusal is no JSON of the server's. @param {Response} response */
async function refusalIn(response) {
  const { error } = await response.json().catch(() => ({}));
  return error?.code ? new ApiError(error.message, error.code, response.status) : new ApiError(words.unavailable);
}

export class Api {
  #stopper = new AbortController();

  /** @param {string} token or else empty @param {() => void} onRefused hears that the token is no good */
  constructor(token = "", onRefused = () => {}) {
    this.token = token;
    this.onRefused = onRefused;
    this.signal = this.#stopper.signal;
  }

  /** Ends its requests and streams, so that none changes a page that has been left. */
  stop() {
    this.#stopper.abort();
  }

  /** Another, which stops when this does. */
  branch() {
    const branch = new Api(this.token, this.onRefused);
    if (this.signal.aborted) branch.stop();
    this.signal.addEventListener("abort", () => branch.stop(), { signal: branch.signal });
    return branch;
  }

  /** @param {string} path @param {Record<string, string | number | undefined>} query */
  get(path, query = {}) {
    const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
    return this.#retrying(given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path, {});
  }

  /** Every page of a list. @param {string} path @param {string} name of the list in a page @param {number} start */
  async getAll(path, name, start = 0) {
    const items = [];
    for (let after = start; after !== null;) {
      const page = await this.get(path, { after, limit: 1000 });
      items.push(...page[name]);
      after = page.next;
    }
    return items;
  }

  /** @param {string} method @param {string} path @param {Record<string, Json>} [body] */
  send(method, path, body) {
    // The server knows a request again by its turn or its flow's key, and any other by this header.
    const isKnownAgain = body?.turn !== undefined || body?.key !== undefined;
    const headers = isKnownAgain ? undefined : { "Idempotency-Key": randomText() };
    return this.#retrying(path, { method, headers, body: body && toJson(body) });
  }

  /** For long work that changes nothing. It has no time limit, and is sent once. @param {string} path */
  compute(path, body = {}) {
    return this.#once(path, { method: "POST", body: toJson(body) }, this.branch());
  }

  /** Gives the response as soon as it begins. @param {string} path @param {RequestInit} request */
  async open(path, request = {}) {
    const headers = { ...request.headers, ...(this.token && { Authorization: `Bearer ${this.token}` }) };
    const response = await fetch(`v1/${path}`, { ...request, headers, signal: this.signal });
    if (response.ok) return response;
    const refusal = await refusalIn(response);
    if (hasCode(refusal, "forbidden", "unauthorized")) this.onRefused();
    throw refusal;
  }

  /** @param {string} path @param {RequestInit} request @returns {Promise<Json>} */
  async #retrying(path, request) {
    for (let tries = 0; ; ++tries) {
      const attempt = this.branch();
      const timer = setTimeout(() => attempt.stop(), PATIENCE);
      try {
        return await this.#once(path, request, attempt);
      } catch (error) {
        if (!isPassing(error) || tries === RESTS_BEFORE_RETRIES.length) throw error;
      } finally {
        clearTimeout(timer);
      }
      await pause(RESTS_BEFORE_RETRIES[tries]);
    }
  }

  /** @param {string} path @param {RequestInit} request @param {Api} attempt @returns {Promise<Json>} */
  async #once(path, request, attempt) {
    try {
      const text = await (await attempt.open(path, request)).text();
      return text ? parseJson(text) : null;
    } catch (error) {
      throw error instanceof ApiError || this.signal.aborted ? error : new ApiError(words.unreachable);
    } finally {
      attempt.stop();
    }
  }
}
