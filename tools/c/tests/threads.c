// Threads share a graph, and a world that none of them changes.
#include <pthread.h>

#include "harness.h"

enum { THREADS = 4, ROUNDS = 10 };

typedef struct Job {
    const Scene *shared;
    float cost;
} Job;

static void *work(void *argument) {
    Job *job = argument;
    Scene shared = *job->shared;
    CHECK(!strcmp(ng_last_error(), ""));
    OK(ng_router_new(&shared.router));
    OK(ng_route_new(&shared.route));
    Scene own = shared;
    OK(ng_world_new(shared.graph, &own.world));

    for (int round = 0; round < ROUNDS; round++) {
        OK(ng_world_set_open(own.world, NULL, own.door, round % 2));
        CHECK(arrives(&own) == round % 2);
        job->cost = route(&shared)->cost;
    }
    FAILS(ng_world_set_open(own.world, NULL, 7, true), NOT_FOUND, "id 7");

    ng_world_free(own.world);
    ng_route_free(shared.route);
    ng_router_free(shared.router);
    return NULL;
}

static void threads_agree_and_keep_their_own_errors(Scene *s) {
    pthread_t threads[THREADS];
    Job jobs[THREADS];
    OK(ng_world_set_open(s->world, NULL, s->door, true));
    FAILS(ng_world_set_open(s->world, NULL, 9, true), NOT_FOUND, "id 9");
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (Job){s, 0};
        CHECK(pthread_create(&threads[i], NULL, work, &jobs[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        CHECK(jobs[i].cost > 0 && jobs[i].cost == route(s)->cost);
    }
    CHECK(strstr(ng_last_error(), "id 9"));
}

void test_threads(void) {
    run(threads_agree_and_keep_their_own_errors);
}
