// The fields of each request. docs/reference/queries.md says what they mean.

/** A position, in the map's own units and axes. */
export type Position = readonly number[] | Float32Array | Float64Array | Int32Array | Int16Array;
/** A node's name or id. */
export type NodeRef = string | number;
export type Place = Position | NodeRef;
export type Move = "walk" | "drop" | "jump" | "climb" | "fly" | "swim" | "teleport" | "ride" | "launch";

export interface InLevel {
  /** The default is the first level. */
  level?: string;
}

export interface InPhase extends InLevel {
  phase?: string;
}

/** Who asks. */
export interface Traveller extends InLevel {
  /** The default is the graph's first hull. */
  hull?: string;
  moves?: readonly Move[];
  /** Its keys, for locked gates. */
  keys?: readonly string[];
  phase?: string | readonly string[];
  collision?: "combined" | "builtin" | "custom";
  move_costs?: Partial<Record<Move, number>>;
  tag_costs?: Record<string, number>;
  /** The tags to ban. */
  avoid?: readonly string[];
  allow_tags?: readonly string[];
  /** The tags of the dangers that it pays for. */
  fears?: readonly string[];
}

export interface Ends extends Traveller {
  from: Place;
  to: Place;
}

export interface SearchRequest extends Ends {
  /** Removes the waypoints that are unnecessary. The default is true. */
  smooth?: boolean;
  /** Bends at corners rather than at nodes. */
  taut?: boolean;
  /** Goes as near as it can to a goal that it cannot reach. */
  partial?: boolean;
  /** The limit on node expansions plus moveprobes. */
  budget?: number;
  /** The share by which the route may cost more than the cheapest. */
  slack?: number;
  /** A name to keep the route under. */
  hold?: string;
}

export interface RouteRequest extends SearchRequest {
  /** Goes by way of the buttons and keys that the route needs. */
  buttons?: boolean;
  /** Says why there is no route. */
  explain?: boolean;
}

export interface FindRequest extends Traveller {
  from: Place;
  kind?: string;
  group?: string;
  facing?: Place;
  sees?: Place;
  hidden_from?: Place;
  away_from?: { at: Place; distance: number };
  near?: { at: Place; distance: number };
  min_cost?: number;
  max_cost?: number;
  /** Picks a random match. */
  seed?: number;
  /** The owner for whom to claim the hint. */
  claim?: string;
  taut?: boolean;
}

/** Give one shape. */
export interface BlockerRequest extends InPhase {
  owner: string;
  id?: string;
  enabled?: boolean;
  box?: { centre: Position; size: Position; yaw?: number };
  cylinder?: { base: Position; radius: number; height: number };
  polygon?: { points: readonly (readonly number[])[]; bottom: number; top: number };
}

export interface DangerRequest extends InPhase {
  id: string;
  at: Place;
  radius: number;
  cost: number;
  falloff?: "none" | "linear";
  tags?: readonly string[];
}

export interface LimitsRequest extends InLevel {
  per_owner?: number;
  total?: number;
  min_size?: number;
  max_size?: number;
  max_coordinate?: number;
}

export interface NodeRequest extends InLevel {
  at: Position;
  name?: string;
  kind?: "ground" | "air" | "swim" | "climb";
  yaw?: number;
  forced?: boolean;
}

export interface NodePair extends InLevel {
  from: NodeRef;
  to: NodeRef;
  one_way?: boolean;
  hulls?: readonly string[];
}

export interface LinkRequest extends NodePair {
  move?: Move;
  forced?: boolean;
  cost?: number;
  action?: string;
  tags?: readonly string[];
}

export interface BodyRequest extends Traveller {
  id: string;
  at: Place;
  radius?: number;
  height?: number;
  groups?: number;
}

/** Give at most one of `to`, `straight_to`, `route`, `chase`, `chase_body` and `stop`. */
export interface Steering extends InLevel {
  id: string;
  /** Where the game has put it. */
  at?: Place;
  to?: Place;
  straight_to?: Place;
  /** The name of a route that was kept with `hold`. */
  route?: string;
  chase?: Place;
  /** The id of a body or a follower. */
  chase_body?: string;
  /** With a chase: the distance at which it has arrived. */
  within?: number;
  stop?: boolean;
  speed?: number;
  speeds?: Partial<Record<Move, number | null>>;
  acceleration?: number;
  braking?: number;
  turn_rate?: number;
  spacing?: number;
  patience?: number;
  stale_for?: number;
  waits_at_doors?: boolean;
  taut?: boolean;
  priority?: number;
  groups?: number;
  avoids?: number;
}

export interface CrossingRequest extends InLevel {
  name: string;
  from: string;
  to: string;
  to_level?: string;
  one_way?: boolean;
  cost?: number;
  fare?: number;
  allow?: readonly string[];
}

export interface JourneyRequest extends Ends {
  to_level?: string;
  purse?: number;
  fare_cost?: number;
  taut?: boolean;
}
