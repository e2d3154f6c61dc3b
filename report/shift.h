/* Finds what changed around the decisions. Private to report/. */
#pragma once

#include "report/diff.h"

/* Adds to `shifts` what differs between two finished runs, or counts it again. */
void shifts_gather(GPtrArray *shifts, const Result *from, const Result *to);
/* The same for the harness's own reports of one decision. */
void shifts_gather_audit(GPtrArray *shifts, const DiffRow *row);
/* Whether it is about a file that was written or deleted. */
gboolean shift_is_write(const Shift *shift);
/* In a few words, without its scenarios. */
char *shift_describe(const Shift *shift);
