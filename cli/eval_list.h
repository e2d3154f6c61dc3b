/* What `eval --list` prints. */
#pragma once

#include <glib.h>

/* `scenarios` holds Scenario, sorted by suite. */
void eval_list_print(const GPtrArray *scenarios);
