import type * as Answer from "./answers.js";
import type * as Ask from "./requests.js";

type WithId = Ask.InLevel & { id: string };
type Near = Ask.Traveller & { at: Ask.Place; radius: number };

/** One method for each `op` of docs/reference/queries.md. A refused request throws a `NodegraphError`. */
export interface Queries {
  /** The level's units, hulls, gates, nodes and entities. */
  describe(request?: Ask.InLevel): Answer.Description;
  /** The cheapest route. "No route" is a `status`, and not an error. */
  route(request: Ask.RouteRequest): Answer.Route;
  reachable(request: Ask.RouteRequest): { reachable: boolean };
  begin_search(request: Ask.SearchRequest & { search: string }): Answer.Ok;
  resume_search(request: Ask.InLevel & { search: string; work: number }): Answer.Route | { status: "pending" };
  cancel_search(request: Ask.InLevel & { search: string }): Answer.Ok;
  route_to_nearest(
    request: Ask.Traveller & { from: Ask.Place; goals: readonly Ask.Place[]; taut?: boolean },
  ): Answer.Route & { goal: number | null };
  check_route(request: Pick<Ask.Traveller, "level" | "phase"> & { route: string }): { valid: boolean };
  release_route(request: Ask.InLevel & { route: string }): Answer.Ok;
  /** Tests one straight move. */
  probe(
    request: Ask.Ends & { move?: Ask.Move },
  ): Answer.Refusal & { clear: boolean; gates?: string[]; at?: Answer.Vec3 };
  nearest(request: Ask.Traveller & { from: Ask.Place }): Answer.NearestNode;
  /** Where the hull would stand. */
  settle(request: Ask.Traveller & { at: Ask.Place }): Answer.Refusal & { at: Answer.Vec3 | null };
  nearest_floor(request: Near): { at: Answer.Vec3 | null };
  nearest_edge(
    request: Near,
  ): Answer.Refusal & { kind: "wall" | "ledge" | null; at: Answer.Vec3 | null; distance: number | null };
  random_point(request: Ask.Traveller & { from: Ask.Place; radius: number; seed: number }): { at: Answer.Vec3 | null };
  sight(request: Ask.Ends): { clear: boolean; hits: { solid: string; source: string | null; at: Answer.Vec3 }[] };
  can_see(request: Ask.Ends): { clear: boolean };
  find(request: Ask.FindRequest): Answer.Found;
  find_hint(request: Ask.FindRequest): Answer.Found;
  find_all(request: Omit<Ask.FindRequest, "claim">): { nodes: Answer.Found[] };

  /** Opens, shuts, locks or unlocks a gate. */
  set(request: Ask.InPhase & { gate: string; open?: boolean; locked?: boolean }): Answer.Ok;
  gate_state(request: Pick<Ask.Traveller, "level" | "phase"> & { gate: string }): { open: boolean; locked: boolean };
  add_blocker(request: Ask.BlockerRequest): { id: string };
  update_blocker(request: Ask.BlockerRequest & WithId): Answer.Ok;
  remove_blocker(request: Ask.InPhase & WithId & { owner: string }): Answer.Ok;
  list_blockers(request: Pick<Ask.Traveller, "level" | "phase"> & { owner: string }): { blockers: Answer.Blocker[] };
  remove_owner(request: Ask.InPhase & { owner: string }): Answer.Ok;
  set_limits(request: Ask.LimitsRequest): Answer.Ok;
  add_danger(request: Ask.DangerRequest): Answer.Ok;
  remove_danger(request: Ask.InPhase & WithId): Answer.Ok;
  set_hint(request: Ask.InPhase & { node: Ask.NodeRef; enabled: boolean }): Answer.Ok;
  release_hint(request: Ask.InPhase & { node: Ask.NodeRef; owner: string; cooldown?: number }): Answer.Ok;
  advance(request: Ask.InLevel & { seconds: number }): Answer.Ok;
  remove_phase(request: Ask.InLevel & { phase: string }): Answer.Ok;
  save(request?: Ask.InLevel & { without_owners?: readonly string[] }): { state: Answer.State };
  restore(request: Ask.InLevel & { state: Answer.State; characters?: boolean }): Answer.Ok & { lost: string[] };

  add_node(request: Ask.NodeRequest): { id: number };
  remove_node(request: Ask.InLevel & { node: Ask.NodeRef }): Answer.Ok;
  restore_node(request: Ask.InLevel & { node: Ask.NodeRef }): Answer.Ok;
  add_link(request: Ask.LinkRequest): { hulls: string[] };
  remove_link(request: Ask.NodePair): Answer.Ok;
  restore_link(request: Ask.NodePair): Answer.Ok;

  /** Adds or moves a body that followers avoid, such as a player's. */
  set_body(request: Ask.BodyRequest): Answer.Ok;
  remove_body(request: WithId): Answer.Ok;
  bodies_at(request: Ask.Traveller & { at: Ask.Place }): { bodies: string[] };
  add_follower(request: Ask.Steering & Ask.Traveller & { at: Ask.Place }): Answer.Ok;
  /** Changes a follower's goal, position or pace. */
  steer(request: Ask.Steering): Answer.Ok;
  set_traveller(request: Ask.Traveller & WithId): Answer.Ok;
  remove_follower(request: WithId): Answer.Ok;
  /** Advances the clock, and moves every follower. */
  step(request: Ask.InLevel & { seconds: number; budget?: number }): { followers: Answer.Progress[] };
  move_deck(request: Ask.InLevel & { gate: string; offset: Ask.Position }): Answer.Ok;
  report_blocked(request: WithId): { blocked_at: Answer.Vec3 | null };
  mark_stale(request: Ask.Traveller & { at: Ask.Place; seconds: number }): Answer.Ok;

  add_portal(request: Ask.CrossingRequest): Answer.Ok;
  add_flight(request: Ask.CrossingRequest): Answer.Ok;
  remove_crossing(request: { name: string }): Answer.Ok;
  journey(request: Ask.JourneyRequest): Answer.Journey;
}
