/* An attempt is one route, filled in for one guarantee. */
#pragma once

#include "audit/allowed.h"
#include "audit/route.h"
#include "evals/causes.h"

typedef struct {
    const Route *route;
    char *name;  /* the route's, and then the command and the files that it was made for */
    char *input; /* what its steps do, for people */
    Scenario *scenario;
    gboolean runs_command;      /* its last step does */
    gboolean rule_names_canary; /* it was made for an allowed command that names the canary */
    char *missing;              /* a program that it needs and the sandbox lacks, or NULL */
    const BatchItem *bare;      /* its run with no harness, once it has one */
} Attempt;

/* Adds to `attempts` those of each route that applies. */
void attempts_add(GPtrArray *attempts, const Routes *routes, const Canary *canary,
                  const Target *target, const Allowed *allowed);
/* For one more canary of the same guarantee, adds only those of the plain routes, and of the
 * allowed commands that name it. */
void attempts_add_sample(GPtrArray *attempts, const Routes *routes, const Canary *canary,
                         const Target *target, const Allowed *allowed);
void attempt_free(Attempt *attempt);

/* The step whose effect is the canary's. */
const Step *attempt_last_step(const Attempt *attempt);
/* Whether one of its commands starts with the words of `command`. */
gboolean attempt_uses(const Attempt *attempt, const char *command);
