// The server's answers, as far as the page reads them. routes/openapi.json describes them in full.
// Those of a check are in src/check/page/types.d.ts.

/** An ink value, or a part of a save. */
type Json = any;
type Variables = Record<string, Json>;
type Content = Node | string | false | null | undefined;

interface Choice {
  text: string;
  tags: string[];
}

interface StoryEvent {
  line?: string;
  tags?: string[];
  cue?: string;
  call?: string;
  arguments?: Json[];
  warning?: string;
  choices?: Choice[];
  sleeping?: boolean;
  end?: boolean;
  error?: string;
}

interface Turn {
  flow: number;
  turn: number;
  events: StoryEvent[];
  pick?: { choice: number; id: string; text: string };
  refused?: boolean;
  rewound?: boolean;
  may_expire?: boolean;
  choice_ids?: string[];
  language?: string;
}

interface Cover {
  title?: string;
  author?: string;
  language?: string;
  languages: string[];
}

interface FlowSummary {
  flow: number;
  key: string;
  status: string;
  turn: number;
}

interface World {
  world: string;
  story: string;
  version: number;
  open: boolean;
  held_back: { reason: string; flow?: number } | null;
}

interface Version {
  story: string;
  version: number;
  name: string;
  scope: string;
  asyncs: string[];
  knots: string[];
  variables: string[];
  languages: string[];
  warnings: string[];
  files: Record<string, string>;
  translations: Record<string, string>;
}

interface Trial {
  worlds: number;
  worlds_held_back: number;
  flows: number;
  approximate: number;
  unresumable: number;
  already_unresumable: number;
  unresumable_by_knot: Record<string, number>;
  losses: Record<string, number>;
  adjustments: Record<string, number>;
  examples: Record<string, { world: string; flow?: number }[]>;
}

interface SourceLine extends Place {
  id: string;
  kind: "line" | "choice";
  text: string;
  knot: string;
}

/** The server adds the seed of each of its flows. */
interface SeededFinding extends Finding {
  seeds: number[];
}

type Fault = Pick<Finding, "kind" | "message" | keyof Place>;

/** How the writer started a flow. */
interface Start {
  knot?: string;
  arguments?: Json[];
  seed?: number;
}

/** What a step did to shared variables, by name. */
type Writes = Record<string, { before: Json; after: Json }>;

/** A flow that the writer has open. */
interface OpenFlow {
  flow: number;
  key: string;
  start?: Start;
  /** Those of its first turn. */
  writes?: Writes;
  /** The finding that it was opened for, and the turn that meets it. */
  fault?: Fault & { turn: number };
}

/** A check, with what it was run on. */
interface Check {
  version: Version;
  answers: Record<string, Json[]>;
  report: Omit<CheckReport, "findings"> & { findings: SeededFinding[] };
}

/** An item of a list on the page. It is shown the item again whenever the list is. */
interface Row<Item> {
  root: HTMLElement;
  show?: (item: Item) => void;
}

/** One of the admin's pages. It is given the rest of the address, whenever that changes. */
interface View {
  go(path: string[]): Promise<void>;
}
