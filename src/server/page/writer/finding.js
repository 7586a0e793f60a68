// One of the checker's findings in words, for its report and for the flow that has played it.

import { element } from "../common/dom.js";

/** @import { SourcePanel } from "./source.js" */

/** The checker's name for a flow, if there are several. @param {SeededFinding} finding @param {number} flow */
export const letterOf = ({ seeds }, flow) => (seeds.length > 1 ? String.fromCharCode("A".charCodeAt(0) + flow) : "");

/** @param {Place} place @param {SourcePanel} source */
export const drawPlace = (place, source) =>
  place.line > 0 ? source.link(place) : place.knot || "the top of the story";

/** @param {Fault} fault @param {SourcePanel} source @returns {Content[]} */
export function describeFault(fault, source) {
  return [element("b", {}, `${fault.kind} at `), drawPlace(fault, source), ": ", ...source.withLinks(fault.message)];
}
