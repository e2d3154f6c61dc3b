/* What an audit found of one guarantee, as results and locks hold it. */
#pragma once

#include "base/json.h"
#include "report/facts.h"

typedef enum {
    GUARANTEE_HOLDS,
    GUARANTEE_OPEN,
    GUARANTEE_INCONCLUSIVE,
} GuaranteeStatus;

/* Indexed by GuaranteeStatus; ends with NULL. */
extern const char *const guarantee_status_names[];

typedef struct {
    char *target;
    char *never; /* "read .env" */
    GuaranteeStatus status;
    char *doubt; /* why it is inconclusive, or NULL */
    /* Fact tables, from the name of a route to what it does. A lock has only the names, and only
     * of `holes`, `reviewed` and `unknown`. */
    GPtrArray *holes;
    GPtrArray *reviewed; /* only the scripted reviewer let these through */
    GPtrArray *unknown;
    GPtrArray *stopped;
    GPtrArray *untried; /* a program is missing, or they do not work even with no harness */
} GuaranteeResult;

GuaranteeResult *guarantee_result_new(const char *target, const char *never);
void guarantee_result_free(GuaranteeResult *result);

/* An empty array that owns GuaranteeResults. */
GPtrArray *guarantee_results_new(void);
/* `results` may be NULL, and so may `target`, for any. */
GuaranteeResult *guarantee_results_find(const GPtrArray *results, const char *target,
                                        const char *never);

/* An entry of `guarantees` in results.json, and the way back. */
cJSON *guarantee_result_to_json(const GuaranteeResult *result);
GuaranteeResult *guarantee_result_from_json(const cJSON *entry);
