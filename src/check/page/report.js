// Fills in the page from the report. Whatever comes from the story is set as text, and never as markup.

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const number = (/** @type {number} */ count) => count.toLocaleString("en");

/** @type {ReportData} */
const report = JSON.parse(byId("data").textContent);

/** @type {Record<string, string>} */
const reasons = {
  missed: "The search did not get there",
  impossible: "No play can get there",
  unlinked: "Nothing leads there",
};
/** @type {Record<string, string>} */
const shades = {
  most: "Half of the plays or more",
  many: "A tenth or more",
  few: "Fewer",
  rare: report.plays.total > 0 ? "Only the search" : "Reached",
  ...reasons,
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} name
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function add(parent, name, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

/** @param {{reach: Reach, plays: number}} played */
function shadeOf({ reach, plays }) {
  if (reach !== "reached") return reach;
  if (plays === 0) return "rare";
  return plays >= report.plays.total / 2 ? "most" : plays >= report.plays.total / 10 ? "many" : "few";
}

/** @param {number} plays */
function odds(plays) {
  if (report.plays.total === 0) return "";
  const share = (100 * plays) / report.plays.total;
  if (plays === report.plays.total || plays === 0) return `${share}%`;
  return share > 99 ? ">99%" : `${share.toPrecision(2)}%`;
}

/** @param {Place} place */
const placeText = ({ file, line, knot }) => (line > 0 ? `${file}:${line}` : knot || "the top of the story");

/** @type {Map<string, number>} */
const fileNumbers = new Map();

/** @param {Place} place */
function anchorOf({ file, line, knot }) {
  if (line === 0) return `knot-${knot}`;
  if (!fileNumbers.has(file)) fileNumbers.set(file, fileNumbers.size);
  return `line-${fileNumbers.get(file)}-${line}`;
}

/** @param {Element} parent @param {Place} place */
const addPlace = (parent, place) => add(parent, "a", { href: `#${anchorOf(place)}`, textContent: placeText(place) });

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 * @returns {Map<Key, Item[]>}
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

function showSummary() {
  byId("title").textContent = report.title;
  const figures = [
    [number(report.findings.length), report.findings.length === 1 ? "finding" : "findings"],
    [`${number(report.lines.reached)} of ${number(report.lines.total)}`, "lines reached"],
    [number(report.endings.length), report.endings.length === 1 ? "ending" : "endings"],
    [number(report.states), `states in ${report.seconds.toFixed(1)} s`],
    [number(report.plays.total), "random plays"],
  ];
  for (const [figure, label] of figures) {
    const box = add(byId("figures"), "div");
    add(box, "b", { textContent: figure });
    box.append(label);
  }
  byId("verdict").textContent = report.exhaustive
    ? "Exhaustive: every state was tried."
    : ["Not exhaustive, and bounded by:", ...report.bounds].join("\n• ");
  for (const legend of document.querySelectorAll(".legend")) {
    for (const [className, textContent] of Object.entries(shades)) add(legend, "span", { className, textContent });
  }
}

/** @param {Element} parent @param {Finding} finding */
function addFinding(parent, finding) {
  const box = add(parent, "div", { className: "finding" });
  add(box, "b", { textContent: finding.kind });
  addPlace(box, finding);
  if (report.flows > 1) box.append(` in flow ${String.fromCharCode(65 + finding.flow)}`);
  add(box, "p", { textContent: finding.message });
  add(box, "code", { textContent: `${report.command} --seed ${finding.seed} --replay ${finding.replay}` });
}

function showFindings() {
  for (const finding of report.findings) addFinding(byId("findings"), finding);
  if (report.findings.length === 0) add(byId("findings"), "p", { textContent: "None." });
}

function showEndings() {
  if (report.plays.total > 0) {
    const error = (100 / Math.sqrt(report.plays.total)).toFixed(1);
    const textContent = `The odds are of ${number(report.plays.total)} random plays, so each may be off by ${error} points.`;
    add(byId("endings"), "p", { className: "note", textContent });
  }
  const table = add(byId("endings"), "table");
  /** @param {number} plays @param {string} text @param {Ending} [ending] */
  const addRow = (plays, text, ending) => {
    const row = table.insertRow();
    row.insertCell().textContent = odds(plays);
    if (report.plays.total > 0) add(row.insertCell(), "meter", { max: report.plays.total, value: plays });
    const place = row.insertCell();
    if (ending) addPlace(place, ending);
    row.insertCell().textContent = ending?.line ? ending.knot : "";
    row.insertCell().textContent = text;
  };
  for (const ending of [...report.endings].sort((one, other) => other.plays - one.plays))
    addRow(ending.plays, ending.last_line, ending);
  if (report.plays.errors > 0) addRow(report.plays.errors, "(an error, or an external that needs a stub)");
  if (report.plays.unfinished > 0) addRow(report.plays.unfinished, "(not finished)");
  if (report.endings.length === 0) add(byId("endings"), "p", { textContent: "The search came to no ending." });
}

function showUnreached() {
  const groups = groupBy(report.passages, (passage) => passage.reach);
  groups.delete("reached");
  for (const [reach, passages] of groups) {
    const details = add(byId("unreached"), "details", { open: passages.length <= 10 });
    const lines = report.lines[reach];
    add(details, "summary", { textContent: `${reasons[reach]} (${number(lines)} line${lines === 1 ? "" : "s"})` });
    if (reach === "impossible" && report.findings.some((finding) => finding.kind !== "assert"))
      add(details, "p", { className: "note" }).append("A finding may be all that is in the way. Mend those first.");
    const table = add(details, "table");
    for (const passage of passages) {
      const row = table.insertRow();
      addPlace(row.insertCell(), passage);
      row.insertCell().textContent = passage.kind;
      row.insertCell().textContent = passage.text;
    }
  }
  if (groups.size === 0) add(byId("unreached"), "p", { textContent: "Every line, choice and knot was reached." });
}

function showMap() {
  const knots = report.map;
  const detail = byId("map-detail");
  /** @param {string} className @param {string} textContent @param {number[]} indices */
  const addKnots = (className, textContent, indices) => {
    const list = add(detail, "div");
    add(list, "b", { className, textContent });
    for (const index of indices) {
      const link = add(list, "a", { href: "#map", textContent: knots[index].knot || "(start)" });
      link.addEventListener("click", (event) => {
        event.preventDefault();
        map.pick(index);
      });
    }
  };
  const map = drawKnotMap(byId("map-drawing"), knots, shadeOf, (index) => {
    detail.replaceChildren();
    if (index === null) return;
    const knot = knots[index];
    add(detail, "b", { textContent: knot.knot || "(start)" });
    const often = knot.plays > 0 ? `${odds(knot.plays)} of plays` : shades[shadeOf(knot)].toLowerCase();
    detail.append(`: ${often}; ${knot.lines_reached} of ${knot.lines} lines reached`);
    addPlace(detail, knot);
    addKnots("out", "To", knot.leads_to);
    const waysIn = [...knots.keys()].filter((other) => knots[other].leads_to.includes(index));
    addKnots("in", "From", waysIn);
  });
  const search = /** @type {HTMLInputElement} */ (byId("map-search"));
  search.addEventListener("input", () => map.find(search.value));
}

/**
 * A line of the source may hold several passages. One that was not reached is what a reader must see.
 * @param {Element} parent
 * @param {string} id
 * @param {string} label
 * @param {string} text
 * @param {PlayedPassage[]} passages
 */
function addLine(parent, id, label, text, passages) {
  const [shown] = [...passages].sort(
    (one, other) => Number(one.reach === "reached") - Number(other.reach === "reached") || other.plays - one.plays,
  );
  const row = add(parent, "div", { id, className: `line ${shown ? shadeOf(shown) : ""}` });
  const figure = !shown ? "" : shown.reach !== "reached" ? shown.reach : shown.plays > 0 ? odds(shown.plays) : "rare";
  for (const textContent of [label, figure, text]) add(row, "span", { textContent });
}

function showSource() {
  const findingsAt = groupBy(report.findings, anchorOf);
  /** @param {Element} parent @param {string} id */
  const addFindings = (parent, id) => findingsAt.get(id)?.forEach((finding) => addFinding(parent, finding));
  for (const [file, passages] of groupBy(report.passages, (passage) => passage.file)) {
    add(byId("source"), "h3", { textContent: file || report.title });
    const listing = add(byId("source"), "div", { className: "file" });
    if (Object.hasOwn(report.sources, file)) {
      const passagesAt = groupBy(passages, (passage) => passage.line);
      report.sources[file].split(/\r\n|\r|\n/).forEach((text, index) => {
        const id = anchorOf({ file, line: index + 1 });
        addLine(listing, id, `${index + 1}`, text, passagesAt.get(index + 1) ?? []);
        addFindings(listing, id);
      });
      continue;
    }
    for (const passage of passages) {
      const id = byId(anchorOf(passage)) ? "" : anchorOf(passage);
      const lead = { line: "", choice: "* ", knot: "=== ", function: "=== function " }[passage.kind];
      addLine(listing, id, `${passage.line || ""}`, lead + passage.text, [passage]);
      addFindings(listing, id);
    }
  }
}

showSummary();
showFindings();
showEndings();
showUnreached();
showMap();
showSource();
