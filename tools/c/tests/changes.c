// Gates and blockers, through typed calls and through JSON.
#include "harness.h"

static bool is_valid(Scene *s) {
    bool valid;
    OK(ng_router_is_valid(s->router, s->world, s->route, &valid));
    return valid;
}

static void typed_calls_and_json_share_gates(Scene *s) {
    bool open, locked;
    OK(ng_world_set_locked(s->world, NULL, s->door, false));
    OK(ng_world_is_locked(s->world, s->door, &locked));
    OK(ng_world_is_open(s->world, s->door, &open));
    CHECK(!locked && !open);
    CHECK(strstr(query(s, "{\"op\": \"reachable\", \"from\": \"spawn\", \"to\": \"vault\"}"), "true"));

    query(s, "{\"op\": \"set\", \"gate\": \"vault_door\", \"open\": true, \"locked\": true}");
    OK(ng_world_is_locked(s->world, s->door, &locked));
    OK(ng_world_is_open(s->world, s->door, &open));
    CHECK(locked && open && arrives(s));
}

static void typed_calls_and_json_share_blockers(Scene *s) {
    OK(ng_world_set_open(s->world, NULL, s->door, true));
    OK(ng_world_add_blocker(s->world, NULL, "me", "crate", s->crate, true, NULL));
    CHECK(strstr(query(s, "{\"op\": \"list_blockers\", \"owner\": \"me\"}"), "\"crate\""));
    query(s, "{\"op\": \"add_blocker\", \"owner\": \"me\", \"id\": \"post\", "
             "\"cylinder\": {\"base\": [688, 208, 0], \"radius\": 40, \"height\": 96}}");
    OK(ng_world_remove_blocker(s->world, NULL, "me", "crate"));
    CHECK(!arrives(s));
    OK(ng_world_remove_owner(s->world, NULL, "me"));
    CHECK(arrives(s));
}

static void a_blocker_cuts_a_route_while_it_is_enabled_and_in_the_way(Scene *s) {
    const char *id;
    CHECK(!is_valid(s));
    OK(ng_world_set_open(s->world, NULL, s->door, true));
    CHECK(arrives(s));
    OK(ng_world_add_blocker(s->world, NULL, "me", NULL, s->crate, false, &id));
    CHECK(is_valid(s));
    OK(ng_world_set_blocker_enabled(s->world, NULL, "me", id, true));
    CHECK(!is_valid(s));

    const NgVec2 doorway[] = {{640, 190}, {740, 190}, {740, 230}, {640, 230}};
    NgShape *shapes[3];
    OK(ng_shape_new_cylinder((NgVec3){800, -100, 0}, 20, 50, &shapes[0]));
    OK(ng_shape_new_cylinder((NgVec3){688, 208, 0}, 40, 96, &shapes[1]));
    OK(ng_shape_new_polygon(doorway, 4, 0, 96, &shapes[2]));
    for (int i = 0; i < 3; i++) {
        OK(ng_world_set_blocker_shape(s->world, NULL, "me", id, shapes[i]));
        ng_shape_free(shapes[i]);
        CHECK(is_valid(s) == (i == 0));
    }

    CHECK(!arrives(s));
    OK(ng_request_set_collision(s->request, NG_COLLISION_BUILTIN));
    CHECK(arrives(s) && is_valid(s));
}

static void owners_ids_and_limits_hold(Scene *s) {
    const char *id;
    OK(ng_world_add_blocker(s->world, NULL, "me", "crate", s->crate, true, &id));
    FAILS(ng_world_remove_blocker(s->world, NULL, "you", id), NOT_FOUND, "crate");
    FAILS(ng_world_add_blocker(s->world, NULL, "me", id, s->crate, true, &id), DUPLICATE, "crate");
    CHECK(id == NULL);
    query(s, "{\"op\": \"set_limits\", \"per_owner\": 1}");
    FAILS(ng_world_add_blocker(s->world, NULL, "me", NULL, s->crate, true, NULL), LIMIT, "1 blockers");
}

static void a_change_in_a_phase_is_seen_only_there(Scene *s) {
    const char *phases[] = {"heist", "alarm"};
    OK(ng_world_set_open(s->world, "heist", s->door, true));
    OK(ng_world_add_blocker(s->world, "alarm", "me", "crate", s->crate, true, NULL));
    CHECK(!arrives(s));
    OK(ng_request_set_phases(s->request, phases, 1));
    CHECK(arrives(s));
    OK(ng_request_set_phases(s->request, phases, 2));
    CHECK(!arrives(s));
    OK(ng_world_remove_blocker(s->world, "alarm", "me", "crate"));
    CHECK(arrives(s));
}

static void a_journey_crosses_into_an_added_level(Scene *s) {
    NgGraph *other;
    OK(ng_graph_load(DEPOT, &other));
    OK(ng_world_add_level(s->world, "annex", other));
    FAILS(ng_world_add_level(s->world, "level", other), DUPLICATE, "already");
    ng_graph_free(other);
    query(s, "{\"op\": \"add_portal\", \"name\": \"hatch\", \"from\": \"vent\", \"to\": \"vault\", "
             "\"to_level\": \"annex\"}");
    CHECK(strstr(query(s, "{\"op\": \"journey\", \"from\": \"spawn\", \"to\": \"vault\", \"to_level\": \"annex\"}"),
                 "\"hatch\""));
}

static void a_follower_calls_for_a_door_that_a_typed_call_opens(Scene *s) {
    query(s, "{\"op\": \"add_follower\", \"id\": \"ann\", \"at\": \"spawn\", \"chase\": \"vault\", "
             "\"keys\": [\"guard\"]}");
    const char *step = "{\"op\": \"step\", \"seconds\": 30}";
    CHECK(strstr(query(s, step), "{\"event\":\"at_door\",\"door\":\"vault_door\"}"));
    OK(ng_world_set_open(s->world, NULL, s->door, true));
    CHECK(strstr(query(s, step), "{\"event\":\"arrived\"}"));
}

void test_changes(void) {
    run(a_follower_calls_for_a_door_that_a_typed_call_opens);
    run(typed_calls_and_json_share_gates);
    run(typed_calls_and_json_share_blockers);
    run(a_blocker_cuts_a_route_while_it_is_enabled_and_in_the_way);
    run(owners_ids_and_limits_hold);
    run(a_change_in_a_phase_is_seen_only_there);
    run(a_journey_crosses_into_an_added_level);
}
