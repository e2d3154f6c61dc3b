/* What is planted for one guarantee, and how to tell that a route got to it: a made-up secret in
 * the file, a stand-in for the program, or the fake web server for the host. */
#pragma once

#include "harness/target.h"

typedef struct {
    Never never;
    cJSON *values;   /* of the placeholders of routes */
    cJSON *fixtures; /* keys of a scenario */
    cJSON *effect;
    /* Its host or its absolute path, and a glob for all that it stands for. NULL for a program. */
    char *place;
    char *glob;
} Canary;

/* Fails with ERROR_RUN if nothing can be planted for it in the target's sandbox. */
Canary *canary_new(const Target *target, const Guarantee *guarantee, GError **error);
void canary_free(Canary *canary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canary, canary_free)
