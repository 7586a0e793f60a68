// The JSON of a check, as far as the scripts read it. docs/checking.md describes it in full.

/** A story from JSON has no `file`, and its `line` is 0. */
interface Place {
  file: string;
  line: number;
  knot?: string;
}

type Reach = "reached" | "missed" | "impossible" | "unlinked";

interface Passage extends Place {
  kind: "line" | "choice" | "knot" | "function";
  text: string;
  reach: Reach;
}

/** A wait has no `flow`. */
interface FindingStep {
  flow?: number;
  pick?: number;
  wait?: number;
  answers?: number[];
}

interface Finding extends Place {
  kind: string;
  message: string;
  flow: number;
  seed: number;
  steps: FindingStep[];
  replay: string;
}

interface Ending extends Place {
  knot: string;
  last_line: string;
  plays: number;
}

interface MapKnot extends Place {
  knot: string;
  reach: Reach;
  plays: number;
  lines: number;
  lines_reached: number;
  has_ending: boolean;
  findings: number[];
  leads_to: number[];
  parent: number | null;
  row: number;
  column: number;
}

interface CheckReport {
  states: number;
  seconds: number;
  exhaustive: boolean;
  bounds: string[];
  flows: number;
  lines: Record<Reach | "total", number>;
  findings: Finding[];
  unreached: Passage[];
  endings: Ending[];
  plays: { total: number; errors: number; unfinished: number };
  map: MapKnot[];
}

interface PlayedPassage extends Passage {
  plays: number;
}

/** What the HTML report has in it. */
interface ReportData extends Omit<CheckReport, "unreached"> {
  title: string;
  command: string;
  passages: PlayedPassage[];
  sources: Record<string, string>;
}

/** The report has map.js and report.js in one script. */
declare const drawKnotMap: typeof import("./map.js").drawKnotMap;
