/* One event that an agent reports of itself. */
#pragma once

#include "recorder/recorder.h"

gboolean reported_event_check(const cJSON *event, GError **error);
/* `event` has passed reported_event_check. */
void reported_event_record(Recorder *recorder, const cJSON *event);
