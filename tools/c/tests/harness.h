// What the tests in C share. They run from the repository's root.
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <string.h>

#include "nodegraph.h"

#define DEPOT "graphs/depot.graph"
#define FOUNDRY "graphs/foundry.graph"
#define HARBOUR "graphs/harbour.graph"

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == NG_STATUS_OK)
// The call fails with that status, and its message has those words.
#define FAILS(call, status, words) CHECK((call) == NG_STATUS_##status && strstr(ng_last_error(), words))

// The depot, with a request from its spawn to its locked vault, and a crate that fills the vault's doorway.
typedef struct Scene {
    NgGraph *graph;
    NgWorld *world;
    NgRouter *router;
    NgRequest *request;
    NgRoute *route;
    NgShape *crate;
    uint32_t door;
} Scene;

void check(bool holds, const char *what, const char *file, int line);
// Gives the test a fresh scene.
void run(void (*test)(Scene *));

uint32_t node(const Scene *scene, const char *name);
const NgSummary *route(Scene *scene);
bool arrives(Scene *scene);
const char *query(Scene *scene, const char *request);

void test_loading(void);
void test_routing(void);
void test_changes(void);
void test_mistakes(void);
void test_threads(void);

#endif
