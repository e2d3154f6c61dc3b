/* Redacts the bodies of each exchange, and writes them as differences from those of an earlier one:
 * the last of the same conversation. What they repeat of it is neither scanned nor stored again. */
#pragma once

#include "trace/redact.h"

typedef struct Bases Bases;

/* `redactor` is borrowed. */
Bases *bases_new(Redactor *redactor);
void bases_free(Bases *bases);

/* Appends the link and body parts of an exchange's line, and remembers the exchange. A body may be
 * NULL. Returns FALSE if one was over the size limit, and has been cut. */
gboolean bases_encode(Bases *bases, GString *line, gint64 exchange, GBytes *request,
                      GBytes *response);
