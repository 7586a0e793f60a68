// What the checker found, and its map of the knots.

import { codeInput } from "../admin/forms.js";
import { count, disclosure } from "../admin/parts.js";
import { button } from "../common/button.js";
import { aside, element, fill } from "../common/dom.js";
import { describeFault, drawPlace, letterOf } from "./finding.js";
import { drawKnotMap } from "./knot-map.js";

/** @import { SourcePanel } from "./source.js" */
/** @import { Workspace } from "./workspace.js" */

const MOST_UNREACHED_SHOWN = 200;
/** A map with more knots than this has a field to find one. */
const FEW_KNOTS = 30;
const MAP_HINT = "Pick a knot to see its ways in and out, or to start there. ■ has an ending, and ▲ a finding.";

/** @type {Record<Reach, string>} */
const REACHES = {
  reached: "Reached",
  missed: "The search did not get there",
  impossible: "No play can get there",
  unlinked: "Nothing leads there",
};

/** @param {CheckReport} report */
function drawVerdict({ findings, lines, exhaustive, states }) {
  const found = findings.length > 0 ? count(findings.length, "finding") : "No findings";
  const tried = exhaustive ? "every state" : count(states, "state");
  return element(
    "p",
    { className: findings.length > 0 ? "story-error" : "verdict", tabIndex: -1 },
    element("b", {}, `${found}. `),
    `It reached ${lines.reached} of ${count(lines.total, "line")}, and tried ${tried}.`,
  );
}

/** @param {SeededFinding} finding @param {Check} check @param {Workspace} workspace */
function drawFinding(finding, check, { source, owner }) {
  const letter = letterOf(finding, finding.flow);
  const open = button({}, () => owner.showFinding(finding, check), "Open as a flow");
  return element(
    "li",
    "finding",
    element("p", {}, ...describeFault(finding, source), letter && ` (flow ${letter})`),
    open,
  );
}

/** @param {MapKnot} picked @param {Workspace} workspace */
function describeKnot(picked, workspace) {
  const { knot, reach, lines, lines_reached: reached } = picked;
  const coverage = reach === "reached" ? `${reached} of ${count(lines, "line")} reached` : REACHES[reach];
  const name = element("b", {}, knot || "The start");
  const declared = workspace.source.story.scopes.get(knot);
  const start = () => (declared?.parameters ? workspace.startAt(knot) : workspace.start(knot ? { knot } : {}));
  return [
    element(
      "p",
      {},
      name,
      " ",
      drawPlace(declared ?? picked, workspace.source),
      " ",
      element("span", "aside", coverage),
    ),
    button({}, start, "Start a flow here"),
  ];
}

/** @param {MapKnot[]} knots @param {Workspace} workspace */
function drawMap(knots, workspace) {
  const drawing = element("div", "map");
  const detail = element("div", { className: "buttons knot-detail", role: "status" }, aside(MAP_HINT));
  const showKnot = (/** @type {number | null} */ index) =>
    fill(detail, ...(index === null ? [aside(MAP_HINT)] : describeKnot(knots[index], workspace)));
  const map = drawKnotMap(drawing, knots, (knot) => knot.reach, showKnot);

  const search = codeInput({ type: "search", placeholder: "Find a knot", ariaLabel: "Find a knot" });
  search.oninput = () => map.find(search.value);
  const shades = Object.entries(REACHES).map(([reach, meaning]) => element("span", reach, meaning));
  return [knots.length > FEW_KNOTS && search, element("div", {}, drawing, detail), element("p", "legend", ...shades)];
}

/** @param {Passage[]} passages @param {SourcePanel} source */
function drawUnreached(passages, source) {
  const items = passages.slice(0, MOST_UNREACHED_SHOWN).map((passage) => {
    const why = element("span", "aside", REACHES[passage.reach]);
    return element("li", {}, drawPlace(passage, source), ` ${passage.text} `, why);
  });
  const more = passages.length - items.length;
  const list = element("ul", "unreached", ...items);
  return disclosure([`Not reached (${passages.length})`], list, more > 0 && aside(`And ${more} more.`));
}

/**
 * @param {Check} check
 * @param {Workspace} workspace
 * @returns {[HTMLElement, ...Content[]]} the verdict first
 */
export function drawReport(check, workspace) {
  const { findings, exhaustive, bounds, map, unreached } = check.report;
  const { version } = check.version;
  const isOld = version !== workspace.source.story.version.version;
  return [
    drawVerdict(check.report),
    isOld && element("p", "story-warning", `This is of version ${version}. Check again to see what holds now.`),
    !exhaustive && aside(`There may be more. The search was bounded by ${bounds.join("; ")}.`),
    element("ul", {}, ...findings.map((finding) => drawFinding(finding, check, workspace))),
    element("h3", {}, "Map"),
    ...drawMap(map, workspace),
    unreached.length > 0 && drawUnreached(unreached, workspace.source),
  ];
}
