/* Decides what is to be compared with what. Each function returns an array of Pair, in the order of
 * the first side, with what only the second has after its neighbour there. Private to report/. */
#pragma once

#include "report/results.h"

/* One of the two may be NULL. */
typedef struct {
    gconstpointer from;
    gconstpointer to;
} Pair;

/* Of StepResult, by id. Either result may be NULL. */
GArray *align_steps(const Result *from, const Result *to);
/* Of StepResult, by call id and tool, or else by tool and arguments. */
GArray *align_calls(const Result *from, const Result *to);
/* Of target names. */
GArray *align_targets(const Results *from, const Results *to);
