// Graphs, their names, and how long they last.
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static void bytes_load_as_the_file_does_unless_they_are_damaged(Scene *s) {
    enum { ROOM = 1 << 20 };
    char *bytes = malloc(ROOM);
    FILE *file = fopen(DEPOT, "rb");
    CHECK(bytes && file);
    size_t size = fread(bytes, 1, ROOM, file);
    fclose(file);

    NgGraph *graph, *damaged = s->graph;
    OK(ng_graph_load_bytes(bytes, size, &graph));
    FAILS(ng_graph_load_bytes(bytes, size - 1, &damaged), BAD_GRAPH, "cut short");
    CHECK(damaged == NULL);
    FAILS(ng_graph_load_bytes(bytes, (size_t)-1, &damaged), BAD_VALUE, "`bytes`");
    FAILS(ng_graph_load_bytes(NULL, 0, &damaged), BAD_GRAPH, "not a graph");
    free(bytes);

    OK(ng_request_set_to_node(s->request, node(s, "crane_cab")));
    float cost = route(s)->cost;
    ng_world_free(s->world);
    OK(ng_world_new(graph, &s->world));
    CHECK(cost > 0 && route(s)->cost == cost);
    ng_graph_free(graph);
}

static void a_file_that_will_not_load_is_named(Scene *s) {
    NgGraph *graph = s->graph;
    FAILS(ng_graph_load("graphs/missing.graph", &graph), IO, "graphs/missing.graph: ");
    CHECK(graph == NULL);
    FAILS(ng_graph_load("maps/depot.ron", &graph), BAD_GRAPH, "maps/depot.ron: not a graph");
}

static void names_and_ids_agree(Scene *s) {
    uint32_t count, id;
    const char *name;
    OK(ng_graph_hull_count(s->graph, &count));
    OK(ng_graph_find_hull(s->graph, "drone", &id));
    OK(ng_graph_hull_name(s->graph, id, &name));
    CHECK(count == 4 && id == 3 && !strcmp(name, "drone"));

    OK(ng_graph_gate_count(s->graph, &count));
    OK(ng_graph_gate_name(s->graph, s->door, &name));
    CHECK(count == 2 && !strcmp(name, "vault_door"));

    NgVec3 at;
    OK(ng_graph_node_count(s->graph, &count));
    OK(ng_graph_node_name(s->graph, node(s, "crane_cab"), &name));
    OK(ng_graph_node_position(s->graph, node(s, "crane_cab"), &at));
    CHECK(count == 42 && !strcmp(name, "crane_cab") && at.x == 810 && at.y == -290 && at.z == 320);
    OK(ng_graph_node_name(s->graph, 3, &name));
    CHECK(name == NULL);
}

static void worlds_share_a_graph_and_outlive_its_handle(Scene *s) {
    NgWorld *other;
    OK(ng_graph_warm(s->graph));
    OK(ng_world_new(s->graph, &other));
    ng_graph_free(s->graph);
    s->graph = NULL;

    OK(ng_world_set_open(other, NULL, s->door, true));
    CHECK(!arrives(s));
    ng_world_free(s->world);
    s->world = other;
    CHECK(arrives(s));
}

void test_loading(void) {
    CHECK(ng_abi_version() == NG_ABI_VERSION && strchr(ng_version(), '.'));
    run(bytes_load_as_the_file_does_unless_they_are_damaged);
    run(a_file_that_will_not_load_is_named);
    run(names_and_ids_agree);
    run(worlds_share_a_graph_and_outlive_its_handle);
}
