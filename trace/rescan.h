/* Which parts of a body have to be searched for credentials, if the rest repeats an earlier body
 * that has been searched. */
#pragma once

#include "trace/credential.h"

typedef struct Rescan Rescan;

/* `copies` is as from delta_find, for an earlier body of `earlier_len` bytes. It and `body` are
 * borrowed. */
Rescan *rescan_new(Slice body, size_t earlier_len, const GArray *copies);
void rescan_free(Rescan *rescan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rescan, rescan_free)

/* Of what was `found` in the earlier body, in order, what the new one repeats unchanged, at its new
 * place. Both are arrays of Span. */
GArray *rescan_carry(const Rescan *rescan, const GArray *found);

/* Every place from which a rule can reach a change, as Span, in order. `carried` is what the rules
 * found before, from rescan_carry. */
GArray *rescan_parts(const Rescan *rescan, const GArray *carried);
