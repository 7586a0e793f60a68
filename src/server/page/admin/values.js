// Values as a writer reads and types them.

import { parseJson, toJson } from "../common/json.js";

/** @param {Json} value @returns {string} */
export function showValue(value) {
  if (value?.$handle) return `${value.$handle} …${String(value.id).slice(-4)}`;
  if (value?.$list) return `(${value.$list.join(", ")})`;
  if (value?.$divert) return `-> ${value.$divert}`;
  const tidy = (/** @type {string} */ _key, /** @type {Json} */ part) =>
    Number.isFinite(Number(part?.$float)) ? { $float: Number(part.$float).toFixed(1) } : part;
  return toJson(JSON.parse(JSON.stringify(value, tidy)));
}

/** @param {string} name @param {Json[]} values */
export const showCall = (name, values = []) => `${name}(${values.map(showValue).join(", ")})`;

/** What was more likely meant by words that are no other value. @param {string} text @param {Json} replaced */
function likelierThanString(text, replaced) {
  if (/^(true|false|null)$/i.test(text)) return text.toLowerCase();
  if (/^[-+−]?\s*[.,]?\d[\d\s.,_']*[f%]?$/.test(text)) return "a number such as 1500 or 1.5";
  if (text.startsWith("(")) return "a list such as (rope, lamp)";
  return replaced === null || typeof replaced === "string" ? "" : kindOf(replaced);
}

/**
 * Words that are no other value are a string, unless they look like a slip.
 * @param {string} typed
 * @param {Json} replaced the value that it is to take the place of
 * @returns {Json}
 */
export function parseValue(typed, replaced = null) {
  const text = typed.trim();
  if (text === "") throw new Error('Type a value. Write "" for an empty string');
  if (/^[-+]?(\d+\.?\d*|\.\d+)$/.test(text)) {
    const number = Number(text);
    return text.includes(".") && Number.isInteger(number) ? { $float: number.toFixed(1) } : number;
  }
  if (text.startsWith("->")) return { $divert: text.slice(2).trim() };
  if (/^\(.*\)$/.test(text)) return { $list: text.match(/[^\s,()]+/g) ?? [] };
  try {
    JSON.parse(text);
  } catch {
    if (/^["[{]/.test(text)) throw new Error(`${text} is not valid JSON. Close its quotes and brackets`);
    const meant = likelierThanString(text, replaced);
    if (meant) throw new Error(`That would be a string. Write ${meant}, or "${text}" in quotes if you mean one`);
    return text;
  }
  return parseJson(text);
}

/** Values with commas between them. @param {string} typed */
export function parseValues(typed) {
  const parts = [""];
  let depth = 0;
  for (const [token] of typed.matchAll(/"(?:[^"\\]|\\.)*"|[^]/g)) {
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return typed.trim() === "" ? [] : parts.map((part) => parseValue(part));
}

/** Such as "a float". @param {Json} value */
export function kindOf(value) {
  if (value === null) return "null";
  if (typeof value === "number") return Number.isInteger(value) ? "an int" : "a float";
  if (typeof value !== "object") return typeof value === "string" ? "a string" : "a bool";
  if (Array.isArray(value)) return "an array";
  const marked = {
    $float: "a float",
    $list: "a list",
    $divert: "a divert target",
    $mint: "a handle",
    $handle: "a handle",
  };
  return Object.entries(marked).find(([key]) => key in value)?.[1] ?? "a map";
}
