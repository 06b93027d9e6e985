// The fields of each answer. docs/reference/queries.md says what they mean.
import type { Move } from "./requests.js";

export type Vec3 = [number, number, number];

export interface Ok {
  ok: true;
}

/** Why a move fails. The fields are absent if it does not. */
export interface Refusal {
  reason?: "blocked" | "gap" | "slope" | "wrong_floor" | "no_room" | "no_floor" | "out_of_reach";
  solid?: string | null;
  /** Where the solid was declared, as `file:line`. */
  source?: string | null;
  message?: string;
}

export interface Labels {
  tags?: string[];
  data?: unknown;
}

export interface Leg extends Labels {
  move: Move;
  from: Vec3;
  to: Vec3;
  /** The id of the node at its end. */
  node: number | null;
  gates: string[];
  cost: number;
  /** The height of a jump or a launch above `from`. */
  apex?: number;
  action?: string;
  /** The teleporter, jump pad, lift or ladder that it uses. */
  entity?: string;
  node_tags?: string[];
  node_data?: unknown;
}

export interface Entity {
  entity: string;
  kind: string;
  at: Vec3;
}

/** A button or a key to use on the way. */
export interface Stop extends Entity {
  stand: Vec3;
  opens: string[];
  after_legs?: number;
}

export interface Route extends Refusal {
  status: "arrived" | "partial" | "unreachable" | "bad_start" | "bad_goal" | "over_budget";
  length: number | null;
  cost: number | null;
  legs: Leg[];
  /** Where the hull stopped, for a bad start or goal. */
  at?: Vec3;
  /** With `buttons`. */
  stops?: Stop[];
  /** With `explain`: a sentence for a person. */
  why?: string | null;
  breaks_at?: Vec3 | null;
  /** With `explain`: the shut gates that would give a route if all were opened. */
  blocked_by?: string[];
  needs?: Stop[];
  out_of_reach?: Entity[];
}

/** The fields are null if there is no such node. */
export interface NearestNode extends Labels {
  id: number | null;
  /** Its name. */
  node: string | null;
  at: Vec3 | null;
}

export interface Found extends NearestNode {
  cost: number | null;
  length?: number;
  legs?: Leg[];
}

export interface Description {
  units: "inches" | "metres";
  up: "y" | "z";
  hulls: { name: string; width: number; height: number }[];
  gates: string[];
  nodes: { id: number; node: string | null; at: Vec3 }[];
  entities: Entity[];
}

export interface Blocker {
  id: string;
  enabled: boolean;
  polygon: { points: [number, number][]; bottom: number; top: number };
}

export type FollowerEvent =
  | { event: "arrived" | "stuck" }
  | { event: "at_door"; door: string }
  | { event: "link_began" | "link_ended"; move: Move; entity?: string; action?: string };

/** One follower, after a step. */
export interface Progress {
  id: string;
  at: Vec3;
  velocity: Vec3;
  facing: Vec3;
  activity: "idle" | "moving" | "waiting" | "at_door" | "no_route" | "stranded" | "arrived";
  move: Move | null;
  routed: boolean;
  /** The gate that it waits for. */
  door?: string;
  action?: string;
  blocked_at?: Vec3;
  events?: FollowerEvent[];
}

export interface Journey {
  status: "arrived" | "unreachable";
  cost: number | null;
  fare: number | null;
  sections: {
    level: string;
    length: number;
    cost: number;
    legs: Leg[];
    then: { name: string; kind: string; fare: number } | null;
  }[];
}

/** A saved world. Store it with `JSON.stringify`. */
export type State = Record<string, unknown>;
