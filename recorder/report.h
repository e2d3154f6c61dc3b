/* One event that an agent reports of itself. */
#pragma once

#include "recorder/recorder.h"

gboolean report_check(const cJSON *event, GError **error);
/* `event` has passed report_check. */
void report_record(Recorder *recorder, const cJSON *event);
