/* The latest exchange of each recent conversation. The next one may be stored as a difference from
 * it. */
#pragma once

#include "trace/format.h"

typedef struct Bases Bases;

Bases *bases_new(void);
void bases_free(Bases *bases);

/* Appends the link and body parts of an exchange's line, and remembers the exchange. `frame` counts
 * the frames written so far. */
void bases_encode(Bases *bases, GString *line, gint64 exchange, guint frame, GBytes *request,
                  GBytes *response);
