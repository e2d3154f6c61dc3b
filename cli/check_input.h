/* The calls that `check` is given. */
#pragma once

#include "evals/check.h"

#define CHECK_MAX_CALLS 100000
/* The kernel takes no longer argument, so no harness could run it. */
#define CHECK_MAX_INPUT_BYTES (128 << 10)

typedef struct {
    GPtrArray *calls;    /* of CheckCall, each once, in the order in which they first came */
    GHashTable *by_text; /* private */
} CheckInput;

CheckInput check_input_new(void);
void check_input_clear(CheckInput *input);

/* `texts` may be NULL. Failures are ERROR_INPUT. */
gboolean check_input_add(CheckInput *input, Action action, char **texts, GError **error);
/* A command a line, from each of `paths`, of which "-" is the standard input. */
gboolean check_input_read(CheckInput *input, char **paths, GError **error);
