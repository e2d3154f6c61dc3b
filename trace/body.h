/* A body as a trace stores it: a JSON array of literal pieces and of ranges of an earlier body. */
#pragma once

#include "trace/format.h"

/* `copies` is as from delta_find. Short ones are written out all the same. */
void body_encode(GString *out, Slice body, const GArray *copies);
