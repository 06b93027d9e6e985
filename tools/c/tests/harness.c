#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

static int tests_run;

void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, what, ng_last_error());
        _Exit(1);
    }
}

uint32_t node(const Scene *scene, const char *name) {
    uint32_t id;
    OK(ng_graph_find_node(scene->graph, name, &id));
    return id;
}

const NgSummary *route(Scene *scene) {
    const NgSummary *summary;
    OK(ng_router_route(scene->router, scene->world, scene->request, scene->route));
    OK(ng_route_summary(scene->route, &summary));
    return summary;
}

bool arrives(Scene *scene) {
    return route(scene)->outcome == NG_OUTCOME_ARRIVED;
}

const char *query(Scene *scene, const char *request) {
    const char *answer;
    OK(ng_world_query(scene->world, request, &answer));
    return answer;
}

void run(void (*test)(Scene *)) {
    Scene scene;
    OK(ng_graph_load(DEPOT, &scene.graph));
    OK(ng_graph_find_gate(scene.graph, "vault_door", &scene.door));
    OK(ng_world_new(scene.graph, &scene.world));
    OK(ng_router_new(&scene.router));
    OK(ng_route_new(&scene.route));
    OK(ng_request_new(&scene.request));
    OK(ng_request_set_from_node(scene.request, node(&scene, "spawn")));
    OK(ng_request_set_to_node(scene.request, node(&scene, "vault")));
    OK(ng_shape_new_box((NgVec3){688, 208, 48}, (NgVec3){96, 48, 96}, 0, &scene.crate));

    test(&scene);
    tests_run++;

    ng_graph_free(scene.graph);
    ng_world_free(scene.world);
    ng_router_free(scene.router);
    ng_route_free(scene.route);
    ng_request_free(scene.request);
    ng_shape_free(scene.crate);
}

int main(void) {
    test_loading();
    test_routing();
    test_changes();
    test_mistakes();
    test_threads();
    printf("%d tests in C passed\n", tests_run);
    return 0;
}
