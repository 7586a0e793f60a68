// JavaScript has one kind of number, and ink has two. So in the page, a float that is whole is `{"$float": "5.0"}`.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const WHOLE_FLOAT = /\{"\$float":"(-?\d[\d.eE+-]*)"\}/g;

/** @param {string} text @returns {Json} */
export function parseJson(text) {
  const isWholeFloat = (/** @type {string} */ token) => Number.isInteger(Number(token)) && /[.eE]/.test(token);
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isWholeFloat(token) ? `{"$float":"${token}"}` : token)));
}

/** @param {Json} value */
export const toJson = (value) => JSON.stringify(value).replace(WHOLE_FLOAT, "$1");

/** @param {Json} value a number of either kind */
export const toNumber = (value) => Number(value.$float ?? value);
