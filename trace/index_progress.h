/* How a caller of the index hears how far it is. */
#pragma once

#include <glib.h>

/* Is told before each trace that has to be read, and then once with a NULL `name`. */
typedef void (*IndexProgress)(guint done, guint total, const char *name);
