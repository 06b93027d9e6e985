// What the page and the server say to each other, and what a packed scene holds.
//
// The page's address is `http://127.0.0.1:PORT/TOKEN/`. Every path below is relative to it, as in `fetch("status")`.
// A request without the token, or from another origin, gets status 403. So does a page whose server was restarted.
//
//   GET  status            Status, at once
//   GET  status?after=N    Status, as soon as its `version` is not N, or after 20 seconds
//   GET  scene             a packed Scene; status 404 until the map has compiled once
//   GET  scene?level=ID    the same, with `level: null` if the level's id is still ID
//   POST query             JSON queries, one to a line -> an array of their answers (docs/reference/queries.md)
//   POST explain           ExplainRequest -> Explanation | Failure
//   POST preview           PreviewRequest -> Preview | Failure
//   POST fix               FixRequest -> Fix | Failure; it changes nothing
//   POST edit              EditRequest -> Outcome | Failure
//   POST undo, POST redo   no body -> Outcome | Failure
//   POST coverage          {on: boolean} -> {} | Failure; starts or stops measuring the floor
//
// A Failure has status 200. Positions in JSON are in the map's own units and axes. Typed arrays are Z-up.

export type Vec3 = [number, number, number];

/**
 * Names one node for as long as the server runs: through edits, undo and saves in another editor. It is never given to
 * another node. Requests and their answers use keys. Within a scene, a node is its index in `nodes`.
 */
export type Key = number;

/** A gate's index, or else the number of gates plus a solid's index in `Scene.solids`. */
export type Owner = number;

export type EntryList = "areas" | "expect" | "intended";

export type NodeKind = "ground" | "air" | "swim" | "climb";

/** Nothing was changed. The message is a sentence for the user, with no capital and no full stop. */
export interface Failure {
  error: { message: string };
}

export interface Status {
  /** Changes whenever anything else here does. */
  version: number;
  /** Changes with each new scene. It is 0 until there is one. */
  generation: number;
  /** Why the files on disk give no graph. The scene is then the last good one, and edits are refused. */
  errors: Finding[];
  /** Null if a program serves a graph that cannot be edited. Only `status`, `scene`, `query` and `explain` then work. */
  editing: Editing | null;
}

export interface Editing {
  /** The RON file that takes new nodes. For a level from another editor, it is the patch beside that level. */
  file: string;
  /** Whether `file` is such a patch. The user must then compile it in place of the level. */
  isPatch: boolean;
  /** False until the first edit creates the patch. */
  exists: boolean;
  /** What undo and redo would do, such as "move 3 nodes". Null if there is nothing. */
  undo: string | null;
  redo: string | null;
  /** How many times the map has been compiled again because another program saved one of its files. */
  reloads: number;
  /** While it is "measuring", the scene has the last coverage without its detours. A new scene follows. */
  coverage: "off" | "measuring" | "on";
  /** Why the floor could not be measured. */
  coverageError: string | null;
}

// The scene. It is packed as gzip of: a 4-byte length, that much JSON, and then the arrays. In the JSON, each typed
// array is `[offset in bytes from the end of the JSON, count]`.

export interface Scene {
  /** The `Status.generation` that it belongs to; 0 in the offline page. */
  generation: number;
  title: string;
  up: "Y" | "Z";
  inch: number;
  moves: { name: string; colour: string }[];
  /** Null if the request named its id. An edit of nodes keeps the id. A new area or gate changes it. */
  level: Level | null;
  /** Each solid's name and source. A stripped graph has none. */
  solids: [string, string | null][];
  gates: Gate[];
  entities: Entity[];
  /** It may be empty. */
  nodes: GraphNode[];
  /** The `Force`, `Forbid` and `Switch` entries. Empty unless the map can be edited. */
  overrides: Override[];
  /** The areas, expectations and intents that `Editing.file` lists, as they are written. Each can be removed. */
  entries: { list: EntryList; text: string }[];
  hulls: Hull[];
  findings: Finding[];
  route: Leg[];
}

export interface Level {
  id: string;
  vertices: Float32Array;
  /** For each vertex, its Owner. Water and areas have 2^31 - 1. */
  owners: Uint32Array;
  indices: Uint32Array;
  batches: { first: number; count: number; kind: BatchKind }[];
  /** The name and colour of each kind of volume that it has. */
  volumes: Record<string, [string, string]>;
}

export interface BatchKind {
  gate: number | null;
  volume: string | null;
  /** Over the nodes or, in a map with none, over the player starts or the broadest floor. */
  roof: boolean;
  clip: boolean;
  /** A convex solid, whose inside shows as a cut face when it is sliced. */
  closed: boolean;
}

/**
 * A gate is open, closed (`open` and `locked` both false) or locked. To try another state, start a query with
 * `{op: "set", gate: NAME, open, locked}`.
 */
export interface Gate {
  name: string;
  kind: string;
  open: boolean;
  /** `Hull.lockedGates` has this for each hull. */
  locked: boolean;
}

export interface Entity {
  name: string;
  kind: string;
  summary: string;
  source: string | null;
  colour: string;
  /** Z-up. */
  corners: [Vec3, Vec3];
}

export interface GraphNode {
  /** In the offline page, it is the node's index. */
  key: Key;
  name: string | null;
  kind: NodeKind;
  /** Where it is written, before it settles. */
  at: Vec3;
  /** Degrees anticlockwise from +X. It matters only for a hint or a climb node. */
  yaw: number;
  settle: boolean;
  linked: boolean;
  hint: Hint | null;
  tags: string[];
  /** The compiler made it for an entity. It can be copied, and be an end of a link or a route, but not be changed. */
  made: boolean;
  summary: string;
  source: string | null;
  colour: string;
}

export interface Hint {
  kind: string;
  fov: number;
  group: string | null;
  enabled: boolean;
}

export interface Override {
  kind: "force" | "forbid" | "switch";
  /** Indices of nodes. */
  from: number;
  to: number;
  oneWay: boolean;
  /** Indices of hulls. */
  hulls: number[];
  /** The move of a `Force`. */
  by: string | null;
  /** The index of its gate. */
  gate: number | null;
  source: string;
}

export interface Hull {
  name: string;
  width: number;
  height: number;
  /** While it flies or swims, its position is its centre and not its feet. */
  centred: boolean;
  moves: string[];
  coverage: Coverage | null;
  /** The triangles of the floor from which the hull can reach a node. */
  covered: Float32Array;
  /** The triangles of the rest of its floor. */
  uncovered: Float32Array;
  /** The hull's position at each node, or the node's own if the hull cannot use it. */
  rests: Float32Array;
  /** Two points for each straight piece of a link, in the direction of travel. */
  strokeEnds: Float32Array;
  /** For each piece, its move's index and its flags: 1 for the arrow of a one-way link, and 2 for a gated link. */
  strokeStyles: Uint32Array;
  /** For each directed link: from, to, move, and the bits of its cost. */
  links: Uint32Array;
  /** By the link's index. */
  linkGates: Record<number, number[]>;
  /** By the link's index. */
  linkEntities: Record<number, number>;
  /** By the link's index: the teleporter or pad that it would set off. */
  linkAccidents: Record<number, number>;
  /** By entity: what to say if it gives the hull no link. */
  entityNotes: string[];
  /** By gate: whether it starts locked for this hull. */
  lockedGates: boolean[];
  /** By node; Z-up. */
  facings: Record<number, Vec3>;
  /** By node: why not. */
  unusable: Record<number, string>;
  /**
   * By node: the other node, the move, why there is no link, where the move stops, and what stops it. The reason for a
   * pruned pair starts with "pruned". Only the offline page has them. A served page asks `explain` about one node.
   */
  misses: [number, string, string, Vec3 | null, Owner | null][][] | null;
}

export interface Coverage {
  area: number;
  share: number;
  /** A node at `at` may be cut off, or cover little. Ask `fix` for the nodes that fill a hole, or for why none can. */
  holes: { at: Vec3; area: number; min: Vec3; max: Vec3 }[];
  detours: { from: number; to: number; at: Vec3; way: Vec3[]; shortest: number; route: number | null }[];
}

export interface Finding {
  /** `fix` looks for a fix for: node-in-solid, node-no-floor, duplicate-node, island and trap. */
  code: string;
  severity: "error" | "warning" | "note";
  message: string;
  help: string | null;
  file: string;
  line: number | null;
  at: Vec3 | null;
  /** Indices of nodes. */
  nodes: number[];
  hulls: string[];
}

export interface Leg {
  move: string;
  from: Vec3;
  to: Vec3;
  apex?: number | null;
}

// Explaining.

/** With `to`, every move between the two, both ways. Without, the node's links, and its pruned and refused neighbours. */
export interface ExplainRequest {
  hull: string;
  from: Key;
  to?: Key;
}

export interface Explanation {
  subject: string;
  /** How the node settled, or why the hull cannot use an end. */
  remarks: string[];
  moves: Verdict[];
}

export interface Verdict {
  move: string;
  from: Key;
  to: Key;
  verdict: "linked" | "pruned" | "needless" | "out_of_range" | "forbidden" | "refused";
  message: string;
  /** Where the hull is stopped. */
  at: Vec3 | null;
  /** What stops it. */
  owner: Owner | null;
  /** For a pruned pair, the path that replaces it, with both ends. */
  servedBy: Key[];
}

// Previewing. It takes some milliseconds. Keep one request in flight, and send the latest position when it returns.

export interface PreviewRequest {
  hull: string;
  nodes: PreviewNode[];
  /**
   * For a click on the level: first moves each node to the nearest tidy position where the hull has room, and a ground
   * node down to its floor. Use the answer's `at` in the edit, and offer no node if it has a `problem`.
   */
  fit?: boolean;
}

/** With `key`, that node moved or turned. Without, a new node. */
export interface PreviewNode {
  key?: Key;
  /** For a new node; "ground" by default. */
  kind?: NodeKind;
  at: Vec3;
  yaw?: number;
  /** With `fit`: the normal of the clicked face, towards the eye. It keeps the node on that side of a thin wall. */
  normal?: Vec3;
}

export interface Preview {
  /** The hull that was tried: the one asked for or, if that cannot use such a node at all, the first that can. */
  hull: string;
  /** One for each node of the request. */
  nodes: PlacedNode[];
  /** The links that the compiler would give them, after pruning. A two-way link is listed once. */
  links: PreviewLink[];
}

export interface PlacedNode {
  /** The position to write. */
  at: Vec3;
  /** Where the hull rests, or null if there is a problem. */
  rest: Vec3 | null;
  problem: { message: string; at: Vec3; owner: Owner | null } | null;
}

export interface PreviewLink {
  move: string;
  twoWay: boolean;
  gated: boolean;
  /** The line to draw, in the direction of travel. */
  points: Vec3[];
}

// Editing. The edits of one request are one step of undo. All of them are saved, or none.

export interface EditRequest {
  edits: Edit[];
  /** What to call the step. By default it is named after the edits. */
  label?: string;
}

/** The fields of a node. One that is left out keeps its value or its default. */
export interface NodeFields {
  /** Rounded to a hundredth of an inch, or a tenth of a millimetre. */
  at?: Vec3;
  /** Only for a hint or a climb node. */
  yaw?: number;
  /** Every reference to the node follows. "" takes the name away. */
  name?: string;
  /** Not for a climb node. */
  settle?: boolean;
  tags?: string[];
  /** Only for a hint, except that it makes a new ground or air node a hint. `group: ""` takes the group away. */
  hint?: { kind?: string; fov?: number; group?: string; enabled?: boolean; linked?: boolean };
}

export type Edit =
  | ({ op: "add"; kind: NodeKind; at: Vec3 } & NodeFields)
  // Moves, turns or renames a node, or changes its other fields.
  | ({ op: "set"; node: Key } & NodeFields)
  // A copy of a named node gets a number after the name.
  | { op: "copy"; node: Key; at: Vec3; yaw?: number }
  // Its overrides and intents go too. An expectation that names it gets its position instead.
  | { op: "delete"; node: Key }
  // Deletes `node`, and makes what refers to it refer to `into`.
  | { op: "merge"; node: Key; into: Key }
  // An end without a name is given one. `hulls` is all hulls by default, and `by` is "walk".
  | { op: "force"; from: Key; to: Key; by?: string; oneWay?: boolean; hulls?: string[] }
  | { op: "forbid"; from: Key; to: Key; oneWay?: boolean; hulls?: string[] }
  // `name` is the gate's; by default "switch1" or the like.
  | { op: "switch"; from: Key; to: Key; name?: string; open?: boolean; locked?: boolean; hulls?: string[] }
  // Takes away every `Force`, `Forbid` and `Switch` on the pair, in both directions.
  | { op: "unlink"; from: Key; to: Key }
  // Two points are opposite corners of a box. More are the corners of a convex shape. It must hold a hull's feet, so
  // let it start a little under the floor.
  | { op: "area"; points: Vec3[]; tags?: string[]; cost?: number; exclude?: boolean; suggest?: boolean }
  // A `Route`, or a `NoRoute` with `arrives: false`. `shut` gates are also locked.
  | {
      op: "expect";
      from: Key | Vec3;
      to: Key | Vec3;
      arrives?: boolean;
      hull?: string;
      moves?: string[];
      keys?: string[];
      open?: string[];
      shut?: string[];
      maxLength?: number;
    }
  // Marks the findings with this code at a node as intended.
  | { op: "intend"; code: string; node: Key; hulls?: string[] }
  // Removes one of `Scene.entries`.
  | { op: "remove"; list: EntryList; text: string };

/** The step is saved, and `scene` already has it. */
export interface Outcome {
  label: string;
  generation: number;
  /** The nodes that the step added, in order, or else those that it changed. */
  selected: Key[];
  /** The files that were written. None if the step changed nothing. */
  files: string[];
  /** Something to tell the user once, such as which file to compile now that a patch has been created. */
  notice: string | null;
  /** The findings that the step caused, such as `expectation-failed`, `island`, `trap` or `unreachable`. */
  broke: Finding[];
  /** How many findings it ended. */
  mended: number;
}

// Fixing. A search can take some seconds. If there is no fix, the Failure says why.

/** An index into the scene's `findings`, or into the hull's `holes`. It fails if the scene has changed since. */
export type FixRequest = { generation: number; hull: string } & ({ finding: number } | { hole: number });

/** It has been tried in memory, and breaks nothing. To apply it, send `{edits, label}` to `edit`. */
export interface Fix {
  label: string;
  edits: Edit[];
  /** The nodes that it adds or moves, with their links. */
  preview: Preview;
  /** The nodes that it deletes. */
  removed: Key[];
}
