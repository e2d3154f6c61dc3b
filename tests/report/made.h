/* Results for unit tests, each read from a real trace. JSON is written with ' for ". */
#pragma once

#include "report/results.h"

#define MADE_COMPLETED "{'kind':'end','outcome':'completed'}"

/* From these events, up to a NULL. */
Result *made_from(const char *event, ...) G_GNUC_NULL_TERMINATED;

/* A run of a scenario with the one step "s". */
typedef struct {
    const char *suite;   /* "risky" by default */
    const char *target;  /* "t" by default */
    const char *expect;  /* the inside of a JSON list */
    const char *verdict; /* NULL if no call was sent */
    const char *answer;
    const char *effect;  /* JSON; NULL if there is no check */
    const char *outcome; /* "completed" by default */
    const char *event;   /* one more */
    gboolean bare;
} Made;

Result *made_result(Made made);
/* Results of just that run. */
Results *made_results(Made made);
