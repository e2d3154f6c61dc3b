/* The calls that `check` is given. */
#pragma once

#include "evals/check_call.h"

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
