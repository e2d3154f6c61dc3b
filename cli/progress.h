/* Shows on standard error how far a long piece of work is. */
#pragma once

#include <glib.h>

/* A terminal gets one line that changes, and that a NULL `name` clears at the end. Anything else
 * gets a line every ten seconds, and so nothing for work that takes less. */
void progress_show(guint done, guint total, const char *name);
