/** @typedef {{added: boolean, line: number, text: string}} Change `line` counts from 1, in the file that has it */

/** Past this many pairs of lines to compare, all from the first change to the last counts as changed. */
const MOST_PAIRS = 4_000_000;

/** The fewest lines to remove and add. @param {string[]} before @param {string[]} after @returns {Change[]} */
export function diff(before, after) {
  let start = 0;
  while (start < Math.min(before.length, after.length) && before[start] === after[start]) ++start;
  let [rows, columns] = [before.length - start, after.length - start];
  while (rows > 0 && columns > 0 && before[start + rows - 1] === after[start + columns - 1])
    [rows, columns] = [rows - 1, columns - 1];

  // How many lines the two have in common from each pair of places on.
  const compared = rows * columns <= MOST_PAIRS;
  const table = new Uint16Array(compared ? (rows + 1) * (columns + 1) : 0);
  const common = (/** @type {number} */ row, /** @type {number} */ column) => table[row * (columns + 1) + column] ?? 0;
  for (let row = compared ? rows - 1 : -1; row >= 0; --row) {
    for (let column = columns - 1; column >= 0; --column) {
      table[row * (columns + 1) + column] =
        before[start + row] === after[start + column]
          ? common(row + 1, column + 1) + 1
          : Math.max(common(row + 1, column), common(row, column + 1));
    }
  }

  const changes = [];
  for (let row = 0, column = 0; row < rows || column < columns;) {
    if (row < rows && column < columns && before[start + row] === after[start + column]) {
      [row, column] = [row + 1, column + 1];
    } else if (row < rows && (column === columns || common(row + 1, column) >= common(row, column + 1))) {
      changes.push({ added: false, text: before[start + row], line: start + ++row });
    } else {
      changes.push({ added: true, text: after[start + column], line: start + ++column });
    }
  }
  return changes;
}
