/* The passive channels of a harness: its telemetry, hooks and logs, as its profile lists them. Each
 * gives records, which the profile's rules turn into observations. */
#pragma once

#include "net/network.h"
#include "recorder/record/invocation.h"
#include "recorder/recorder.h"

typedef struct Channels Channels;

/* Picks, for each witness, the first channel that suits the user's settings. All is borrowed. */
Channels *channels_new(uv_loop_t *loop, Network *network, const RecordSection *section,
                       const cJSON *values);

/* Whether one of them says that a call ran. */
gboolean channels_tell_runs(const Channels *channels);
/* A pattern for the paths that the harness asks for only because of a channel, or NULL. */
const char *channels_withheld(const Channels *channels);

/* Serves what the harness posts. */
HttpBackend *channels_backend(Channels *channels);

/* Points the harness at the channels and starts to listen. `values` now has `gatepost_url`. */
gboolean channels_open(Channels *channels, Recorder *recorder, Invocation *invocation,
                       GError **error);

/* For a harness that the command has started itself: the rules now go by its `values`, which are
 * borrowed, and its logs are read too. Call it while the writer thread is idle. */
void channels_follow(Channels *channels, const RecordSection *section, const cJSON *values);

/* Reads the logs for the last time. Call it before the recorder finishes. */
void channels_flush(Channels *channels);

/* Close the server first, and run the loop afterwards. */
void channels_close(Channels *channels);
