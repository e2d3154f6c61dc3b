/* The `attributes` of an OTLP span, event or resource, in OTLP's JSON. */
#pragma once

#include "base/json.h"
#include "trace/event_values.h"

/* Each replaces an attribute of the same key, and does nothing for a value that is missing. */
void attributes_set_text(cJSON *holder, const char *key, const char *text);
void attributes_set_int(cJSON *holder, const char *key, EventInt number);
void attributes_set_maybe(cJSON *holder, const char *key, Maybe flag);
/* A list of texts stays one. Objects and other lists become JSON text. */
void attributes_set(cJSON *holder, const char *key, const cJSON *value);
