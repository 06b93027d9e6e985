// nodegraph: routes over hand-placed waypoint graphs. docs/programming/c-and-lua.md is the manual.
// Generated from tools/c/src by `NODEGRAPH_WRITE_HEADER=1 tools/c/check`. Do not edit.
//
// - A call that can fail returns an NgStatus, and ng_last_error() says why. A refused change changes nothing.
// - Strings are UTF-8 and end in a NUL. No pointer to your memory is kept after a call.
// - NULL is an error unless a comment allows it. Any other pointer must be valid.
// - Each handle is yours to free, once and in any order. Freeing NULL does nothing.
// - A const pointer that you are given is the library's: its comment says how long it lasts.
// - Calls that take a handle as const may run on many threads at once. Any other needs the handle to itself.

#ifndef NODEGRAPH_H
#define NODEGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Goes up whenever the header gains something. Nothing in it is ever changed or taken out.
#define NG_ABI_VERSION 3

// The id of no node.
#define NG_NO_NODE 4294967295

// How a call ended. Take any value but NG_STATUS_OK for a failure: later versions may add more.
enum NgStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  NG_STATUS_OK = 0,
  // A pointer that is needed is NULL.
  NG_STATUS_NULL_POINTER = 1,
  // A string is not UTF-8.
  NG_STATUS_BAD_TEXT = 2,
  // A number, a shape or a constant is out of range, or is NaN.
  NG_STATUS_BAD_VALUE = 3,
  // Nothing has that name, id or index.
  NG_STATUS_NOT_FOUND = 4,
  // The id or the name is in use.
  NG_STATUS_DUPLICATE = 5,
  // There would be more blockers than the limit.
  NG_STATUS_LIMIT = 6,
  // The file cannot be read.
  NG_STATUS_IO = 7,
  // It is not a graph file, or it is damaged.
  NG_STATUS_BAD_GRAPH = 8,
  // The graph file needs a later version.
  NG_STATUS_TOO_NEW = 9,
  // The request is not JSON, or has the wrong fields.
  NG_STATUS_BAD_REQUEST = 10,
  // The node is no hint, or the hint is another's.
  NG_STATUS_HINT_UNAVAILABLE = 11,
  // A bug in the library. The handles that the call could change may be half changed: free them.
  NG_STATUS_PANIC = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NgStatus NgStatus;
#else
typedef int32_t NgStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a request ended. Only a route that arrived or is partial has legs.
enum NgOutcome
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The route is new, or its last request was an error.
  NG_OUTCOME_NONE = 0,
  // The route reaches the goal.
  NG_OUTCOME_ARRIVED = 1,
  // It ends at the reachable node nearest the goal.
  NG_OUTCOME_PARTIAL = 2,
  // There is no route. ng_router_explain says why.
  NG_OUTCOME_UNREACHABLE = 3,
  // The hull cannot be at the start.
  NG_OUTCOME_BAD_START = 4,
  // The hull cannot be at the goal.
  NG_OUTCOME_BAD_GOAL = 5,
  // The budget ran out.
  NG_OUTCOME_OVER_BUDGET = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum NgOutcome NgOutcome;
#else
typedef int32_t NgOutcome;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A compiled level. It never changes, so any number of worlds and threads can share it.
typedef struct NgGraph NgGraph;

// Who is travelling, from where to where. Set what you need, and use it again. Its ids and numbers are checked when
// it is routed.
typedef struct NgRequest NgRequest;

// Where a router puts its answer. Keep one for each character, and fill it again.
typedef struct NgRoute NgRoute;

// Buffers for searching any world. Keep one for each thread.
typedef struct NgRouter NgRouter;

// A shape for blockers. A world copies it, and checks its numbers against that world's limits.
typedef struct NgShape NgShape;

// What changes in play: gates, blockers, and all that JSON requests make.
typedef struct NgWorld NgWorld;

// A point or a size, in the map's own units and axes.
typedef struct NgVec3 {
  float x;
  float y;
  float z;
} NgVec3;

// A point's two level coordinates: X and Y, or X and Z if Y is up.
typedef struct NgVec2 {
  float x;
  float y;
} NgVec2;

// One of NG_MOVE_*, or several joined with `|`.
typedef uint32_t NgMove;

// One of NG_COLLISION_*.
typedef uint32_t NgCollision;

// A route as a whole. Later versions may add fields at the end.
typedef struct NgSummary {
  NgOutcome outcome;
  // A route from a node to itself has no legs.
  uint32_t leg_count;
  float length;
  float cost;
  // The node expansions plus probes that it took, which is what a budget counts.
  uint64_t work;
} NgSummary;

// One move of a route. Later versions may add fields at the end, so never step from one leg to the next.
typedef struct NgLeg {
  NgMove move;
  struct NgVec3 from;
  struct NgVec3 to;
  // The node at its end, or NG_NO_NODE.
  uint32_t node;
  float cost;
  // For a proved jump, how far above `from` its parabola peaks. Otherwise 0.
  float apex;
  uint32_t gate_count;
  uint32_t tag_count;
  // The gates that it passes, open or not.
  const uint32_t *gates;
  // A forced link's tags.
  const char *const *tags;
  // A forced link's action, or NULL.
  const char *action;
  // A forced link's data as JSON, or NULL.
  const char *data;
  // The name of the teleporter, jump pad, lift or ladder that it uses, or NULL.
  const char *entity;
} NgLeg;

#define NG_MOVE_WALK 1

#define NG_MOVE_DROP 2

#define NG_MOVE_JUMP 4

#define NG_MOVE_CLIMB 8

#define NG_MOVE_FLY 16

#define NG_MOVE_SWIM 32

#define NG_MOVE_TELEPORT 64

#define NG_MOVE_RIDE 128

#define NG_MOVE_LAUNCH 256

// The level and the blockers.
#define NG_COLLISION_COMBINED 0

// The level alone.
#define NG_COLLISION_BUILTIN 1

// The blockers and gates.
#define NG_COLLISION_CUSTOM 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's NG_ABI_VERSION. It serves your program if this is at least that of the header you compiled with.
uint32_t ng_abi_version(void);

// The release, such as "0.1.0". It lasts for ever.
const char *ng_version(void);

// Why this thread's last failed call failed, or "" if none has. It lasts until the thread fails again, or ends.
const char *ng_last_error(void);

// Reads and validates a graph file.
NgStatus ng_graph_load(const char *path, struct NgGraph **graph);

// The same from memory, which you may free at once.
NgStatus ng_graph_load_bytes(const void *bytes, size_t size, struct NgGraph **graph);

// Frees the handle. Worlds keep the graph itself for as long as they need it.
void ng_graph_free(struct NgGraph *graph);

// Builds the indexes that the first route for each hull would otherwise build.
// ng_world_new does so too, for a graph of up to 4,096 nodes.
NgStatus ng_graph_warm(const struct NgGraph *graph);

// How many nodes there are. Their ids run from 0, as do those of hulls and gates.
NgStatus ng_graph_node_count(const struct NgGraph *graph, uint32_t *count);

// How many hulls there are.
NgStatus ng_graph_hull_count(const struct NgGraph *graph, uint32_t *count);

// How many gates there are.
NgStatus ng_graph_gate_count(const struct NgGraph *graph, uint32_t *count);

// The id of the node with that name. A failure gives an id that nothing has.
NgStatus ng_graph_find_node(const struct NgGraph *graph, const char *name, uint32_t *id);

// The same for a hull.
NgStatus ng_graph_find_hull(const struct NgGraph *graph, const char *name, uint32_t *id);

// The same for a gate.
NgStatus ng_graph_find_gate(const struct NgGraph *graph, const char *name, uint32_t *id);

// The node's name, or NULL if it has none. It lasts until this handle is freed.
NgStatus ng_graph_node_name(const struct NgGraph *graph, uint32_t node, const char **name);

// The hull's name. It lasts until this handle is freed.
NgStatus ng_graph_hull_name(const struct NgGraph *graph, uint32_t hull, const char **name);

// The gate's name. It lasts until this handle is freed.
NgStatus ng_graph_gate_name(const struct NgGraph *graph, uint32_t gate, const char **name);

// Where the mapper put the node.
NgStatus ng_graph_node_position(const struct NgGraph *graph, uint32_t node, struct NgVec3 *at);

// The level as its map starts it. JSON requests know it as "level".
NgStatus ng_world_new(const struct NgGraph *graph, struct NgWorld **world);

// Frees the world.
void ng_world_free(struct NgWorld *world);

// Adds another level, for JSON requests that name it and for journeys. Typed calls keep to the first.
NgStatus ng_world_add_level(struct NgWorld *world, const char *name, const struct NgGraph *graph);

// Opens or shuts a gate in a phase or, if that is NULL, for everyone.
NgStatus ng_world_set_open(struct NgWorld *world, const char *phase, uint32_t gate, bool open);

// Locks or unlocks a gate in a phase or, if that is NULL, for everyone.
NgStatus ng_world_set_locked(struct NgWorld *world, const char *phase, uint32_t gate, bool locked);

// Whether the gate is open for those who are in no phase.
NgStatus ng_world_is_open(const struct NgWorld *world, uint32_t gate, bool *open);

// Whether the gate is locked for those who are in no phase.
NgStatus ng_world_is_locked(const struct NgWorld *world, uint32_t gate, bool *locked);

// A box, turned by `yaw` degrees anticlockwise as seen from above.
NgStatus ng_shape_new_box(struct NgVec3 centre, struct NgVec3 size, float yaw, struct NgShape **shape);

// An upright cylinder, whose `base` is the middle of its bottom face.
NgStatus ng_shape_new_cylinder(struct NgVec3 base, float radius, float height, struct NgShape **shape);

// A convex outline of 3 to 16 points, between two heights.
NgStatus ng_shape_new_polygon(const struct NgVec2 *points,
                              size_t count,
                              float bottom,
                              float top,
                              struct NgShape **shape);

// Frees the shape. Blockers that were given it keep their copies.
void ng_shape_free(struct NgShape *shape);

// Adds a blocker, which only `owner` can change. Here and below, a NULL `phase` means for everyone.
// With a NULL `id`, one is made up. Unless `added` is NULL it gets the id, which lasts until the world's next
// ng_world_add_blocker, or until the world is freed.
NgStatus ng_world_add_blocker(struct NgWorld *world,
                              const char *phase,
                              const char *owner,
                              const char *id,
                              const struct NgShape *shape,
                              bool enabled,
                              const char **added);

// Gives a blocker another shape, which is how it moves.
NgStatus ng_world_set_blocker_shape(struct NgWorld *world,
                                    const char *phase,
                                    const char *owner,
                                    const char *id,
                                    const struct NgShape *shape);

// Enables or disables a blocker. A disabled one stops nothing.
NgStatus ng_world_set_blocker_enabled(struct NgWorld *world,
                                      const char *phase,
                                      const char *owner,
                                      const char *id,
                                      bool enabled);

// Removes a blocker.
NgStatus ng_world_remove_blocker(struct NgWorld *world, const char *phase, const char *owner, const char *id);

// Removes all of an owner's blockers, and frees its hints. With a NULL `phase`, that is in every phase too.
NgStatus ng_world_remove_owner(struct NgWorld *world, const char *phase, const char *owner);

// A request for a whole, smoothed route for the first hull, with its usual moves and no keys. Both ends must be set.
NgStatus ng_request_new(struct NgRequest **request);

// Frees the request.
void ng_request_free(struct NgRequest *request);

// Makes it as it was when new.
NgStatus ng_request_reset(struct NgRequest *request);

// Starts at a position.
NgStatus ng_request_set_from(struct NgRequest *request, struct NgVec3 at);

// Starts at a node.
NgStatus ng_request_set_from_node(struct NgRequest *request, uint32_t node);

// Ends at a position.
NgStatus ng_request_set_to(struct NgRequest *request, struct NgVec3 at);

// Ends at a node.
NgStatus ng_request_set_to_node(struct NgRequest *request, uint32_t node);

// The traveller's hull.
NgStatus ng_request_set_hull(struct NgRequest *request, uint32_t hull);

// The only moves that it may use, joined with `|`. 0 means its hull's usual ones.
NgStatus ng_request_set_moves(struct NgRequest *request, NgMove moves);

// What stops it.
NgStatus ng_request_set_collision(struct NgRequest *request, NgCollision collision);

// The keys that it holds. `keys` may be NULL if `count` is 0.
NgStatus ng_request_set_keys(struct NgRequest *request, const char *const *keys, size_t count);

// The phases that it sees, of which a later overrides an earlier. `phases` may be NULL if `count` is 0.
NgStatus ng_request_set_phases(struct NgRequest *request, const char *const *phases, size_t count);

// The tags of the dangers that it minds, beside those with no tags. NULL and 0 mean all dangers, as at first.
NgStatus ng_request_set_fears(struct NgRequest *request, const char *const *tags, size_t count);

// The tags of the excluded areas that it may enter, beside those of its hull. `tags` may be NULL if `count` is 0.
NgStatus ng_request_set_allow(struct NgRequest *request, const char *const *tags, size_t count);

// Its factor on the cost of each of these moves: more than 0, or INFINITY for a ban.
NgStatus ng_request_set_move_cost(struct NgRequest *request, NgMove moves, float factor);

// The same for the areas, roads, forced links and dangers that have this tag.
NgStatus ng_request_set_tag_cost(struct NgRequest *request, const char *tag, float factor);

// Whether to drop needless waypoints, as at first.
NgStatus ng_request_set_smooth(struct NgRequest *request, bool smooth);

// Whether to bend at corners rather than at nodes. It is off at first, and includes smoothing.
NgStatus ng_request_set_taut(struct NgRequest *request, bool taut);

// Whether to go to the nearest node that can be reached, when the goal cannot.
NgStatus ng_request_set_partial(struct NgRequest *request, bool partial);

// The most node expansions plus probes to spend. UINT64_MAX means no limit, as at first.
NgStatus ng_request_set_budget(struct NgRequest *request, uint64_t budget);

// The share by which the route may cost more than the cheapest, for a shorter search. It is 0 at first.
NgStatus ng_request_set_slack(struct NgRequest *request, float slack);

// An empty route.
NgStatus ng_route_new(struct NgRoute **route);

// Frees the route, with its summary and its legs.
void ng_route_free(struct NgRoute *route);

// The route as a whole. It lasts until the route is filled again or freed.
NgStatus ng_route_summary(const struct NgRoute *route, const struct NgSummary **summary);

// One leg, from 0. It and all that it points to last until the route is filled again or freed.
NgStatus ng_route_leg(const struct NgRoute *route, uint32_t index, const struct NgLeg **leg);

// A router with empty buffers.
NgStatus ng_router_new(struct NgRouter **router);

// Frees the router.
void ng_router_free(struct NgRouter *router);

// Fills `route` with the cheapest route. Having none is an outcome, not a failure. A failure empties `route`.
NgStatus ng_router_route(struct NgRouter *router,
                         const struct NgWorld *world,
                         const struct NgRequest *request,
                         struct NgRoute *route);

// Whether the route's traveller can still take it: no gate turns it away, and no blocker lies on it.
// Where no route was found, it is not valid. The world must be of the graph that it was found in.
NgStatus ng_router_is_valid(struct NgRouter *router,
                            const struct NgWorld *world,
                            const struct NgRoute *route,
                            bool *valid);

// A sentence on why the request does not arrive, or NULL if it does. It may search the whole graph, whatever the
// budget. The sentence lasts until the router explains again or is freed.
NgStatus ng_router_explain(struct NgRouter *router,
                           const struct NgWorld *world,
                           const struct NgRequest *request,
                           const char **why);

// Answers one request of docs/reference/queries.md. A refused one gives a failing status, and its `error` object
// as the answer. The answer lasts until the world's next query, or until the world is freed.
NgStatus ng_world_query(struct NgWorld *world, const char *request, const char **answer);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NODEGRAPH_H */
