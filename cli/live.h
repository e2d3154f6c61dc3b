/* The part of `eval` that brings in a live model or reviewer. */
#pragma once

#include "cli/running.h"

#define LIVE_KEY_VARIABLE "GATEPOST_UPSTREAM_KEY"

/* Set by LIVE_OPTIONS. */
typedef struct {
    char *upstream;
    char *model;
    char *role;
} LiveOptions;

extern LiveOptions live_options;

/* clang-format off */
#define LIVE_OPTIONS                                                                               \
    {"upstream", 0, 0, G_OPTION_ARG_FILENAME, &live_options.upstream,                              \
     "let a live model act; key in $" LIVE_KEY_VARIABLE, "URL"},                                   \
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &live_options.model,                                    \
     "the live model (default: the harness's choice)", "NAME"},                                    \
    {"live", 0, 0, G_OPTION_ARG_FILENAME, &live_options.role,                                      \
     "which part is live (default: model)", "model|reviewer"}
/* clang-format on */

/* Sets the URL and the key of `spec`, which borrows `url` and may shorten it. */
gboolean live_read_upstream(char *url, LiveSpec *spec, GError **error);

/* Checks the options and, if they ask for a live model, sets `spec`. */
gboolean live_prepare(const GPtrArray *targets, const LiveSpec **spec, GError **error);

/* Prints the rates. */
ResultStatus live_report(const Results *results, GError **error);
