/* The user's command line and environment, with what a profile adds to them. No file of the user's
 * is changed: where a setting has to be in a file, a temporary copy holds it. */
#pragma once

#include "policy/settings.h"

typedef struct {
    const Settings *settings;
    GPtrArray *words; /* of char *, with a NULL after them */
    GStrv env;
    guint insert_at;
    cJSON *outranking;    /* by option, the variables that must be given there too */
    char *folder;         /* temporary; NULL until a file is written */
    GPtrArray *temporary; /* of char *: the files in it */
} Invocation;

/* Added arguments go in at the position `insert_at`. `settings` is borrowed. */
Invocation *invocation_new(const Settings *settings, char *const *argv, guint insert_at);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

void invocation_set(Invocation *invocation, const char *variable, const char *value);

/* Writes a temporary file whose name ends in `name`. Returns its path, borrowed. */
const char *invocation_write(Invocation *invocation, const char *name, const char *text,
                             GError **error);
/* Leaves the temporary files for another process to remove. */
void invocation_keep_files(Invocation *invocation);

/* Adds what a route or channel needs, with `values` filled in. */
gboolean invocation_add(Invocation *invocation, const RecordAdditions *additions,
                        const cJSON *values, GError **error);

/* Call it last: it gives the harness the variables that its settings files would undo. */
gboolean invocation_finish(Invocation *invocation, GError **error);
