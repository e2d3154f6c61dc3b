/* Turns what a harness's channels say of its mode into `session` events. */
#pragma once

#include "profile/record_section.h"
#include "recorder/call_tracker.h"

typedef struct ModeLog ModeLog;

ModeLog *mode_log_new(void);
void mode_log_free(ModeLog *log);

/* Reads one record of a channel, on the writer thread. `values` is as for settings_match. */
void mode_log_read(ModeLog *log, const ChannelModes *modes, const cJSON *values,
                   const cJSON *record, gint64 arrived_us, CallTracker *tracker);
