/* Lists of the places where credentials stand, as arrays of Span, and taking those out of a text.
 */
#pragma once

#include "trace/credential.h"

typedef struct {
    Span span;
    gboolean continues; /* the rest of a credential whose placeholder is in an earlier fragment */
} Cut;

/* Of two Span, or of two Cut. */
int spans_compare_starts(gconstpointer a, gconstpointer b);

/* Puts the spans in order, and makes one of those that meet. */
GArray *spans_merge(GArray *spans);

/* Makes whole escapes and one ordered list of what was `found`. */
GArray *spans_tidy(Slice text, GArray *found);

/* Returns `spans`. */
GArray *spans_append(GArray *spans, const GArray *more);

/* Puts the spans in order, and keeps one of those that are equal. */
void spans_sort_distinct(GArray *spans);

/* `cuts` are in order of their starts, and may overlap. */
GString *cuts_apply(Slice text, const GArray *cuts);

/* Appends a Cut for each of the spans, and returns `cuts`. */
GArray *cuts_add(GArray *cuts, const GArray *spans);

/* NULL if there are no spans. */
char *spans_replace(Slice text, const GArray *spans);
