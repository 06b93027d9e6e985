// Opens the depot's vault, routes to it, and drops a crate in the doorway. Run it as `route graphs/depot.graph`.
#include <stdio.h>
#include <stdlib.h>

#include "nodegraph.h"

static void must(NgStatus status) {
    if (status != NG_STATUS_OK) {
        fprintf(stderr, "%s\n", ng_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    NgGraph *graph;
    NgWorld *world;
    uint32_t door, vault;
    must(ng_graph_load(argc > 1 ? argv[1] : "graphs/depot.graph", &graph));
    must(ng_graph_find_gate(graph, "vault_door", &door));
    must(ng_graph_find_node(graph, "vault", &vault));
    must(ng_world_new(graph, &world));
    must(ng_world_set_open(world, NULL, door, true));

    NgRouter *router;
    NgRequest *request;
    NgRoute *route;
    must(ng_router_new(&router));
    must(ng_route_new(&route));
    must(ng_request_new(&request));
    must(ng_request_set_from(request, (NgVec3){-900, -500, 0}));
    must(ng_request_set_to_node(request, vault));
    must(ng_router_route(router, world, request, route));

    const NgSummary *summary;
    must(ng_route_summary(route, &summary));
    for (uint32_t i = 0; i < summary->leg_count; i++) {
        const NgLeg *leg;
        must(ng_route_leg(route, i, &leg));
        const char *how = leg->move == NG_MOVE_JUMP ? "jump" : "go";
        printf("%s to (%.0f, %.0f, %.0f)\n", how, leg->to.x, leg->to.y, leg->to.z);
    }

    NgShape *crate;
    bool valid;
    must(ng_shape_new_box((NgVec3){688, 208, 48}, (NgVec3){96, 48, 96}, 0, &crate));
    must(ng_world_add_blocker(world, NULL, "physics", "crate", crate, true, NULL));
    must(ng_router_is_valid(router, world, route, &valid));
    printf("with a crate in the doorway, the route is %s\n", valid ? "clear" : "cut");

    const char *question = "{\"op\": \"reachable\", \"from\": \"spawn\", \"to\": \"vault\", \"hull\": \"rat\"}";
    const char *answer;
    must(ng_world_query(world, question, &answer));
    printf("for a rat: %s\n", answer);

    ng_shape_free(crate);
    ng_request_free(request);
    ng_route_free(route);
    ng_router_free(router);
    ng_world_free(world);
    ng_graph_free(graph);
    return 0;
}
