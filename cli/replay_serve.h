/* `gatepost replay` as a server: to any client, or to a command that it runs. */
#pragma once

#include "replay/recording.h"

/* The command's options, already checked. Texts are NULL where they were not given. */
typedef struct {
    char *listen;
    gboolean paced;
    gboolean loose;
    gboolean strict;
    gboolean json;
    gint64 fork; /* the last exchange to take from the trace; 0 for no fork */
    char *upstream;
    char *output; /* of a fork; does not exist yet */
    char **allowed_hosts;
} ReplayServeOptions;

/* Both return the exit status, as a Command's `run` does. `words` are those after "--". */
int replay_serve_listen(const Recording *recording, const ReplayServeOptions *options,
                        GError **error);
int replay_serve_command(Recording *recording, char **words, const ReplayServeOptions *options,
                         GError **error);
