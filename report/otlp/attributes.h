/* The `attributes` of an OTLP span, event or resource, in OTLP's JSON. */
#pragma once

#include "base/json.h"

/* Where an attribute comes from in an event. A table of these ends with {0}. */
typedef struct {
    const char *key;
    const char *path;
    gboolean is_content; /* what people or models wrote, which is left out unless asked for */
} Source;

/* Each replaces an attribute of the same key, and does nothing for NULL or null. */
void attributes_set_text(cJSON *holder, const char *key, const char *text);
/* A list of texts stays one. Objects and other lists become JSON text. */
void attributes_set(cJSON *holder, const char *key, const cJSON *value);

void attributes_take(cJSON *holder, const Source *sources, const cJSON *event,
                     gboolean with_content);
