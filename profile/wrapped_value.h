/* Reads the JavaScript expressions whose value is plain without running anything: literals, earlier
 * constants, and strings that are put together from those. */
#pragma once

#include "base/json.h"

#define SCRIPT_WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"
#define SCRIPT_MAX_DEPTH 32
/* Constants that are made of each other can double in size on every line. */
#define SCRIPT_MAX_COPIED_BYTES (16 << 20)

typedef struct {
    const char *at;
    GHashTable *constants; /* name to its value, as JSON text */
    size_t copied_bytes;   /* from those, so far */
    guint depth;
} Script;

/* Moves past spaces and comments. */
void script_skip_space(Script *script);
/* Moves past those, and past `token` if it is next. */
gboolean script_take(Script *script, const char *token);
/* The same for a name or a keyword, which is returned; or NULL. */
char *script_take_word(Script *script);

/* The value that starts here, for the caller to free. It may be the start of a longer expression.
 * With NULL the position is anywhere within it. */
cJSON *script_take_value(Script *script);
