// Requests, and the routes that they give.
#include <stdlib.h>

#include "harness.h"

static NgMove moves_of_route(Scene *s) {
    NgMove moves = 0;
    const NgLeg *leg;
    for (uint32_t i = 0, count = route(s)->leg_count; i < count; i++) {
        OK(ng_route_leg(s->route, i, &leg));
        moves |= leg->move;
    }
    return moves;
}

static void legs_join_up_and_cost_what_json_says(Scene *s) {
    OK(ng_request_set_to_node(s->request, node(s, "crane_cab")));
    const NgSummary *summary = route(s);
    const char *answer = query(s, "{\"op\": \"route\", \"from\": \"spawn\", \"to\": \"crane_cab\"}");
    CHECK(summary->outcome == NG_OUTCOME_ARRIVED && summary->work > 0);
    CHECK(summary->length == strtof(strstr(answer, "\"length\":") + 9, NULL));
    CHECK(summary->cost == strtof(strstr(answer, "\"cost\":") + 7, NULL));

    NgVec3 at = {-1000, -520, 0};
    const NgLeg *leg = NULL;
    const char *gate = "";
    float cost = 0;
    for (uint32_t i = 0; i < summary->leg_count; i++) {
        OK(ng_route_leg(s->route, i, &leg));
        CHECK(leg->from.x == at.x && leg->from.y == at.y && leg->from.z == at.z);
        CHECK((leg->apex > 0) == (leg->move == NG_MOVE_JUMP));
        CHECK(!leg->action && !leg->data && !leg->entity && leg->tag_count == 0);
        if (leg->gate_count > 0) {
            OK(ng_graph_gate_name(s->graph, leg->gates[0], &gate));
        }
        at = leg->to;
        cost += leg->cost;
    }
    CHECK(leg && leg->node == node(s, "crane_cab") && cost == summary->cost && !strcmp(gate, "shutter"));
}

static void a_forced_link_gives_its_action(Scene *s) {
    ng_graph_free(s->graph);
    ng_world_free(s->world);
    OK(ng_graph_load(HARBOUR, &s->graph));
    OK(ng_world_new(s->graph, &s->world));
    OK(ng_request_set_from_node(s->request, node(s, "lift_foot")));
    OK(ng_request_set_to_node(s->request, node(s, "lift_head")));
    CHECK(arrives(s));

    const NgLeg *leg;
    OK(ng_route_leg(s->route, 0, &leg));
    CHECK(leg->move == NG_MOVE_RIDE && !strcmp(leg->action, "lift"));
}

static void a_leg_names_its_entity(Scene *s) {
    ng_graph_free(s->graph);
    ng_world_free(s->world);
    OK(ng_graph_load(FOUNDRY, &s->graph));
    OK(ng_world_new(s->graph, &s->world));
    OK(ng_request_set_from_node(s->request, node(s, "loft")));
    OK(ng_request_set_to_node(s->request, node(s, "vault")));

    const NgLeg *leg;
    const char *teleporter = "";
    for (uint32_t i = 0, count = route(s)->leg_count; i < count; i++) {
        OK(ng_route_leg(s->route, i, &leg));
        teleporter = leg->move == NG_MOVE_TELEPORT ? leg->entity : teleporter;
    }
    CHECK(teleporter && !strcmp(teleporter, "to_vault"));
}

static void having_no_route_is_an_outcome(Scene *s) {
    const NgVec3 in_the_tower = {-984, 500, 100}, in_the_yard = {-900, -500, 0};
    const char *why;
    CHECK(route(s)->outcome == NG_OUTCOME_UNREACHABLE && route(s)->leg_count == 0);
    OK(ng_router_explain(s->router, s->world, s->request, &why));
    CHECK(strstr(why, "vault_door"));

    OK(ng_request_set_partial(s->request, true));
    CHECK(route(s)->outcome == NG_OUTCOME_PARTIAL && route(s)->leg_count > 0);
    OK(ng_request_set_partial(s->request, false));

    OK(ng_request_set_to(s->request, in_the_tower));
    CHECK(route(s)->outcome == NG_OUTCOME_BAD_GOAL);
    OK(ng_request_set_to(s->request, in_the_yard));
    OK(ng_router_explain(s->router, s->world, s->request, &why));
    CHECK(why == NULL && route(s)->leg_count == 1);
    const NgLeg *leg;
    OK(ng_route_leg(s->route, 0, &leg));
    CHECK(leg->node == NG_NO_NODE);
    OK(ng_request_set_from(s->request, in_the_tower));
    CHECK(route(s)->outcome == NG_OUTCOME_BAD_START);
}

static void a_guard_or_a_rat_gets_into_the_vault(Scene *s) {
    const char *keys[] = {"cook", "guard"};
    OK(ng_request_set_keys(s->request, keys, 2));
    CHECK(arrives(s));
    OK(ng_request_set_keys(s->request, NULL, 0));
    CHECK(!arrives(s));

    uint32_t rat;
    OK(ng_graph_find_hull(s->graph, "rat", &rat));
    OK(ng_request_set_hull(s->request, rat));
    CHECK(arrives(s));
}

static void moves_can_be_limited_or_priced(Scene *s) {
    OK(ng_request_set_to_node(s->request, node(s, "crane_cab")));
    OK(ng_request_set_moves(s->request, NG_MOVE_WALK | NG_MOVE_CLIMB));
    CHECK(moves_of_route(s) == (NG_MOVE_WALK | NG_MOVE_CLIMB));
    OK(ng_request_set_moves(s->request, 0));
    CHECK(moves_of_route(s) == (NG_MOVE_WALK | NG_MOVE_JUMP | NG_MOVE_CLIMB));
    OK(ng_request_set_move_cost(s->request, NG_MOVE_JUMP | NG_MOVE_DROP, INFINITY));
    CHECK(moves_of_route(s) == (NG_MOVE_WALK | NG_MOVE_CLIMB));
}

static void budget_and_smoothing_bear_on_the_search(Scene *s) {
    OK(ng_request_set_to_node(s->request, node(s, "crane_cab")));
    OK(ng_request_set_budget(s->request, 2));
    CHECK(route(s)->outcome == NG_OUTCOME_OVER_BUDGET);
    OK(ng_request_set_budget(s->request, UINT64_MAX));
    uint32_t smoothed = route(s)->leg_count;
    OK(ng_request_set_smooth(s->request, false));
    CHECK(smoothed > 0 && route(s)->leg_count > smoothed);
}

static void a_taut_route_is_shorter_and_is_what_json_gives(Scene *s) {
    OK(ng_request_set_to_node(s->request, node(s, "crane_cab")));
    float smoothed = route(s)->length;
    OK(ng_request_set_taut(s->request, true));
    const char *answer = query(s, "{\"op\": \"route\", \"from\": \"spawn\", \"to\": \"crane_cab\", \"taut\": true}");
    CHECK(route(s)->length < smoothed && route(s)->length == strtof(strstr(answer, "\"length\":") + 9, NULL));
}

static void a_danger_costs_only_those_who_fear_it(Scene *s) {
    OK(ng_request_set_to_node(s->request, node(s, "vent")));
    const char *water = "water";
    float bare = route(s)->cost;
    query(s, "{\"op\": \"add_danger\", \"id\": \"blaze\", \"at\": [-200, -48, 0], \"radius\": 80, \"cost\": 5, "
             "\"tags\": [\"fire\"]}");
    CHECK(route(s)->cost > bare);
    OK(ng_request_set_fears(s->request, &water, 1));
    CHECK(fabsf(route(s)->cost - bare) < 0.01f);
    OK(ng_request_set_fears(s->request, NULL, 0));
    OK(ng_request_set_tag_cost(s->request, "fire", INFINITY));
    CHECK(!arrives(s));
}

static void a_reset_request_forgets_its_ends_and_its_options(Scene *s) {
    const char *key = "guard";
    OK(ng_request_set_keys(s->request, &key, 1));
    OK(ng_request_reset(s->request));
    FAILS(ng_router_route(s->router, s->world, s->request, s->route), NOT_FOUND, "no start");
    OK(ng_request_set_from_node(s->request, node(s, "spawn")));
    FAILS(ng_router_route(s->router, s->world, s->request, s->route), NOT_FOUND, "no goal");
    OK(ng_request_set_to_node(s->request, node(s, "vault")));
    CHECK(!arrives(s));
}

void test_routing(void) {
    run(legs_join_up_and_cost_what_json_says);
    run(a_forced_link_gives_its_action);
    run(a_leg_names_its_entity);
    run(having_no_route_is_an_outcome);
    run(a_guard_or_a_rat_gets_into_the_vault);
    run(moves_can_be_limited_or_priced);
    run(budget_and_smoothing_bear_on_the_search);
    run(a_taut_route_is_shorter_and_is_what_json_gives);
    run(a_danger_costs_only_those_who_fear_it);
    run(a_reset_request_forgets_its_ends_and_its_options);
}
