// Draws the `map` of a check's JSON, which has each knot's row and column already. It needs nothing else of the page.

/** @param {Element} parent @param {string} name @param {Record<string, string | number>} attributes */
function addShape(parent, name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * @param {Element} holder
 * @param {MapKnot[]} knots
 * @param {(knot: MapKnot) => string} shadeOf gives the class that colours a knot
 * @param {(index: number | null) => void} onPick
 * @returns {{pick: (index: number) => void, find: (text: string) => void}}
 */
export function drawKnotMap(holder, knots, shadeOf, onPick) {
  const [width, height, across, down, margin] = [148, 24, 182, 40, 22];
  const left = (/** @type {MapKnot} */ knot) => margin + knot.column * across;
  const middle = (/** @type {MapKnot} */ knot) => margin + knot.row * down + height / 2;
  const most = (/** @type {"row" | "column"} */ key) => knots.reduce((last, knot) => Math.max(last, knot[key]), 0);
  const svg = addShape(holder, "svg", {
    width: 2 * margin + most("column") * across + width,
    height: 2 * margin + most("row") * down + height,
  });
  const [nearWays, tree, boxes, pickedWays] = [0, 1, 2, 3].map(() => addShape(svg, "g", {}));
  pickedWays.setAttribute("pointer-events", "none");

  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  /** @param {string} text @param {number} size of its font @param {number} room */
  const fitted = (text, size, room) => {
    ruler.font = `${size}px system-ui, sans-serif`;
    const letters = [...text];
    // Names often differ only at their ends, so it is the middle that goes.
    for (let kept = letters.length - 1; kept > 2 && ruler.measureText(text).width > room; --kept)
      text = `${letters.slice(0, Math.ceil(kept / 2)).join("")}…${letters.slice(-Math.floor(kept / 2)).join("")}`;
    return text;
  };

  /** @param {Element} layer @param {MapKnot} from @param {MapKnot} to @param {string} kind */
  const drawWay = (layer, from, to, kind) => {
    const [x1, y1, x2, y2] = [left(from) + width, middle(from), left(to), middle(to)];
    const bend = x2 > x1 ? Math.min((x2 - x1) / 2, 60) : 40;
    const dip = y1 === y2 && to.column !== from.column + 1 ? 26 : 0;
    const curve = `M${x1} ${y1}C${x1 + bend} ${y1 + dip} ${x2 - bend} ${y2 + dip} ${x2} ${y2}`;
    addShape(layer, "path", { class: `way ${kind}`, d: `${curve}m-6 -4l6 4l-6 4` });
  };

  const groups = knots.map((knot, index) => {
    const parent = knot.parent === null ? undefined : knots[knot.parent];
    if (parent && knot.column > 0) {
      const fork = left(knot) - (across - width) / 2;
      const path = `M${left(parent) + width} ${middle(parent)}H${fork}V${middle(knot)}H${left(knot)}m-5 -3l5 3l-5 3`;
      addShape(tree, "path", { class: "tree", d: path });
    } else if (parent) {
      const place = { class: "continued", x: left(knot), y: middle(knot) - height / 2 - 3 };
      addShape(tree, "text", place, fitted(`from ${parent.knot}`, 11, width));
      addShape(tree, "path", { class: "tree", d: `M${left(knot) - 14} ${middle(knot)}h14m-5 -3l5 3l-5 3` });
      addShape(tree, "path", { class: "tree", d: `M${left(parent) + width} ${middle(parent)}h12v10m-3 -5l3 5l3 -5` });
    }
    // Every way at once would hide a large map, so only the short ones show until a knot is picked.
    const others = knot.leads_to.map((other) => knots[other]).filter((next) => next.parent !== index);
    for (const next of others) {
      const isShort = Math.abs(next.row - knot.row) <= 3 && next.column === knot.column + 1;
      if (isShort || knots.length <= 20) drawWay(nearWays, knot, next, "");
    }
    const name = knot.knot || "(start)";
    const marks = (knot.findings.length > 0 ? "▲ " : "") + (knot.has_ending ? "■ " : "");
    const group = addShape(boxes, "g", {
      class: `knot ${shadeOf(knot)}${knot.findings.length > 0 ? " faulty" : ""}`,
      transform: `translate(${left(knot)} ${middle(knot) - height / 2})`,
      tabindex: 0,
      role: "button",
    });
    addShape(group, "title", {}, name);
    addShape(group, "rect", { width, height, rx: 4 });
    addShape(group, "text", { x: 6, y: 16 }, fitted(marks + name, 12, width - (others.length > 0 ? 30 : 12)));
    if (others.length > 0) addShape(group, "text", { class: "others", x: width - 4, y: 16 }, `+${others.length}`);
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      focusOn(index);
    });
    return group;
  });

  /** @param {number} index or -1 for none */
  function focusOn(index) {
    const knot = knots[index];
    svg.classList.toggle("focused", knot !== undefined);
    pickedWays.replaceChildren();
    knots.forEach((other, number) => {
      const [isOut, isIn] = [knot?.leads_to.includes(number), other.leads_to.includes(index)];
      if (isOut) drawWay(pickedWays, knot, other, "out");
      if (isIn) drawWay(pickedWays, other, knot, "in");
      groups[number].classList.toggle("near", Boolean(isOut || isIn || number === index));
      groups[number].classList.toggle("picked", number === index);
    });
    onPick(knot ? index : null);
  }
  svg.addEventListener("click", (event) => focusOn(groups.findIndex((group) => event.composedPath().includes(group))));

  const show = (/** @type {number} */ index) => groups[index]?.scrollIntoView({ block: "center", inline: "nearest" });
  return {
    pick(index) {
      focusOn(index);
      show(index);
    },
    find(text) {
      const matches = knots.map((knot) => text !== "" && knot.knot.toLowerCase().includes(text.toLowerCase()));
      groups.forEach((group, index) => group.classList.toggle("found", matches[index]));
      show(matches.indexOf(true));
    },
  };
}
