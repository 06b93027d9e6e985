// What a caller gets wrong gives a status and a message.
#include "harness.h"

#define IS_NULL(call, name) FAILS(call, NULL_POINTER, "`" name "` is NULL")
#define ROUTE(s) ng_router_route((s)->router, (s)->world, (s)->request, (s)->route)

static void null_handles_are_refused(Scene *s) {
    const NgVec3 at = {0, 0, 0};
    NgWorld *world;
    NgVec3 position;
    const NgSummary *summary;
    const NgLeg *leg;
    const char *text;
    uint32_t id;
    bool flag;
    IS_NULL(ng_graph_warm(NULL), "graph");
    IS_NULL(ng_graph_node_count(NULL, &id), "graph");
    IS_NULL(ng_graph_find_node(NULL, "spawn", &id), "graph");
    IS_NULL(ng_graph_node_name(NULL, 0, &text), "graph");
    IS_NULL(ng_graph_node_position(NULL, 0, &position), "graph");
    IS_NULL(ng_world_new(NULL, &world), "graph");
    IS_NULL(ng_world_add_level(s->world, "annex", NULL), "graph");
    IS_NULL(ng_world_query(NULL, "{}", &text), "world");
    IS_NULL(ng_world_set_open(NULL, NULL, 0, true), "world");
    IS_NULL(ng_world_set_locked(NULL, NULL, 0, true), "world");
    IS_NULL(ng_world_is_open(NULL, 0, &flag), "world");
    IS_NULL(ng_world_is_locked(NULL, 0, &flag), "world");
    IS_NULL(ng_world_add_blocker(NULL, NULL, "me", NULL, s->crate, true, NULL), "world");
    IS_NULL(ng_world_add_blocker(s->world, NULL, "me", NULL, NULL, true, NULL), "shape");
    IS_NULL(ng_world_set_blocker_shape(s->world, NULL, "me", "crate", NULL), "shape");
    IS_NULL(ng_world_set_blocker_enabled(NULL, NULL, "me", "crate", true), "world");
    IS_NULL(ng_world_remove_blocker(NULL, NULL, "me", "crate"), "world");
    IS_NULL(ng_world_remove_owner(NULL, NULL, "me"), "world");
    IS_NULL(ng_request_set_from(NULL, at), "request");
    IS_NULL(ng_request_set_keys(NULL, NULL, 0), "request");
    IS_NULL(ng_router_route(NULL, s->world, s->request, s->route), "router");
    IS_NULL(ng_router_route(s->router, NULL, s->request, s->route), "world");
    IS_NULL(ng_router_route(s->router, s->world, NULL, s->route), "request");
    IS_NULL(ng_router_route(s->router, s->world, s->request, NULL), "route");
    IS_NULL(ng_router_is_valid(s->router, s->world, NULL, &flag), "route");
    IS_NULL(ng_router_explain(s->router, s->world, NULL, &text), "request");
    IS_NULL(ng_route_summary(NULL, &summary), "route");
    IS_NULL(ng_route_leg(NULL, 0, &leg), "route");

    ng_graph_free(NULL);
    ng_world_free(NULL);
    ng_router_free(NULL);
    ng_request_free(NULL);
    ng_route_free(NULL);
    ng_shape_free(NULL);
    CHECK(strstr(ng_last_error(), "`route`"));
}

static void null_strings_arrays_and_outputs_are_refused(Scene *s) {
    const char *keys[] = {"guard", NULL}, *answer;
    NgGraph *graph;
    NgShape *shape;
    IS_NULL(ng_graph_load(NULL, &graph), "path");
    IS_NULL(ng_graph_load(DEPOT, NULL), "graph");
    IS_NULL(ng_graph_load_bytes(NULL, 8, &graph), "bytes");
    IS_NULL(ng_graph_find_gate(s->graph, "shutter", NULL), "id");
    IS_NULL(ng_router_new(NULL), "router");
    IS_NULL(ng_shape_new_polygon(NULL, 4, 0, 1, &shape), "points");
    IS_NULL(ng_world_remove_owner(s->world, NULL, NULL), "owner");
    IS_NULL(ng_world_query(s->world, NULL, &answer), "request");
    IS_NULL(ng_world_query(s->world, "{\"op\": \"set\", \"gate\": \"vault_door\", \"open\": true}", NULL), "answer");
    IS_NULL(ng_request_set_keys(s->request, NULL, 1), "keys");
    IS_NULL(ng_request_set_keys(s->request, keys, 2), "keys");
    CHECK(!arrives(s));
}

static void text_must_be_utf8(Scene *s) {
    const char *latin1 = "caf\xe9", *answer;
    NgGraph *graph;
    uint32_t id;
    FAILS(ng_graph_load(latin1, &graph), BAD_TEXT, "`path`");
    FAILS(ng_graph_find_node(s->graph, latin1, &id), BAD_TEXT, "`name`");
    FAILS(ng_world_set_open(s->world, latin1, s->door, true), BAD_TEXT, "`phase`");
    FAILS(ng_world_add_blocker(s->world, NULL, "me", latin1, s->crate, true, NULL), BAD_TEXT, "`id`");
    FAILS(ng_request_set_phases(s->request, &latin1, 1), BAD_TEXT, "`phases`");
    FAILS(ng_world_query(s->world, latin1, &answer), BAD_TEXT, "`request`");
    CHECK(answer == NULL);
}

static void ids_and_constants_must_exist(Scene *s) {
    const NgLeg *leg;
    const char *name;
    NgVec3 at;
    uint32_t id;
    bool flag;
    FAILS(ng_graph_find_gate(s->graph, "vault_dor", &id), NOT_FOUND, "vault_door");
    FAILS(ng_world_set_open(s->world, NULL, id, true), NOT_FOUND, "no gate");
    FAILS(ng_world_set_locked(s->world, NULL, 2, true), NOT_FOUND, "no gate has the id 2");
    FAILS(ng_world_is_open(s->world, 2, &flag), NOT_FOUND, "no gate");
    FAILS(ng_world_is_locked(s->world, 2, &flag), NOT_FOUND, "no gate");
    FAILS(ng_graph_hull_name(s->graph, 4, &name), NOT_FOUND, "no hull");
    FAILS(ng_graph_node_position(s->graph, 42, &at), NOT_FOUND, "no node");
    FAILS(ng_route_leg(s->route, 0, &leg), NOT_FOUND, "no leg 0");
    FAILS(ng_request_set_moves(s->request, NG_MOVE_WALK | 512), BAD_VALUE, "513");
    FAILS(ng_request_set_collision(s->request, 3), BAD_VALUE, "collision");
    OK(ng_request_set_to_node(s->request, 42));
    FAILS(ROUTE(s), NOT_FOUND, "no node has the id 42");
    OK(ng_request_set_hull(s->request, 4));
    FAILS(ROUTE(s), NOT_FOUND, "no hull has the id 4");
}

static void nan_in_a_request_is_refused_and_empties_the_route(Scene *s) {
    const NgSummary *summary;
    OK(ng_request_set_to_node(s->request, node(s, "vent")));
    CHECK(arrives(s));
    OK(ng_request_set_from(s->request, (NgVec3){0, NAN, 0}));
    FAILS(ROUTE(s), BAD_VALUE, "NaN");
    OK(ng_route_summary(s->route, &summary));
    CHECK(summary->outcome == NG_OUTCOME_NONE && summary->leg_count == 0);

    OK(ng_request_set_from_node(s->request, node(s, "spawn")));
    OK(ng_request_set_slack(s->request, NAN));
    FAILS(ROUTE(s), BAD_VALUE, "slack");
    OK(ng_request_set_slack(s->request, 0.1f));
    CHECK(arrives(s));
    OK(ng_request_set_move_cost(s->request, NG_MOVE_JUMP, NAN));
    FAILS(ROUTE(s), BAD_VALUE, "factor");
}

static void nan_in_a_shape_is_refused(Scene *s) {
    const NgVec3 one = {1, 1, 1}, bad = {1, 1, NAN};
    const NgVec2 points[] = {{0, 0}, {9, 0}, {0, 9}, {NAN, 4}};
    NgShape *shapes[7];
    OK(ng_shape_new_box(bad, one, 0, &shapes[0]));
    OK(ng_shape_new_box(one, bad, 0, &shapes[1]));
    OK(ng_shape_new_box(one, one, NAN, &shapes[2]));
    OK(ng_shape_new_cylinder(one, NAN, 1, &shapes[3]));
    OK(ng_shape_new_polygon(points, 4, 0, 1, &shapes[4]));
    OK(ng_shape_new_polygon(points, 3, 0, NAN, &shapes[5]));
    OK(ng_shape_new_polygon(NULL, 0, 0, 1, &shapes[6]));
    for (int i = 0; i < 7; i++) {
        CHECK(ng_world_add_blocker(s->world, NULL, "me", NULL, shapes[i], true, NULL) == NG_STATUS_BAD_VALUE);
        ng_shape_free(shapes[i]);
    }
    CHECK(!strcmp(query(s, "{\"op\": \"list_blockers\", \"owner\": \"me\"}"), "{\"blockers\":[]}"));
}

static void a_route_is_not_checked_against_another_graph(Scene *s) {
    bool valid;
    OK(ng_request_set_to_node(s->request, node(s, "vent")));
    CHECK(arrives(s));
    ng_world_free(s->world);
    ng_graph_free(s->graph);
    OK(ng_graph_load(HARBOUR, &s->graph));
    OK(ng_world_new(s->graph, &s->world));
    FAILS(ng_router_is_valid(s->router, s->world, s->route, &valid), BAD_VALUE, "another graph");
}

static void a_refused_json_request_gives_a_status_and_an_answer(Scene *s) {
    const char *answer;
    FAILS(ng_world_query(s->world, "{\"op\"", &answer), BAD_REQUEST, "EOF");
    CHECK(strstr(answer, "\"code\":\"syntax\""));
    FAILS(ng_world_query(s->world, answer, &answer), BAD_REQUEST, "`op`");
    FAILS(ng_world_query(s->world, "{\"op\": \"nearest\", \"from\": \"attic\"}", &answer), NOT_FOUND, "attic");
    FAILS(ng_world_query(s->world, "{\"op\": \"advance\", \"seconds\": -1}", &answer), BAD_VALUE, "seconds");
    FAILS(ng_world_query(s->world, "{\"op\": \"set_hint\", \"node\": \"vent\", \"enabled\": true}", &answer),
          HINT_UNAVAILABLE, "not a hint");
}

void test_mistakes(void) {
    run(null_handles_are_refused);
    run(null_strings_arrays_and_outputs_are_refused);
    run(text_must_be_utf8);
    run(ids_and_constants_must_exist);
    run(nan_in_a_request_is_refused_and_empties_the_route);
    run(nan_in_a_shape_is_refused);
    run(a_route_is_not_checked_against_another_graph);
    run(a_refused_json_request_gives_a_status_and_an_answer);
}
