/* A profile's `record` section (docs/recording.md). */
#pragma once

#include "base/json.h"

typedef struct {
    const cJSON *json;
} RecordSection;

/* `json` has been checked against record_schema, is borrowed, and may be NULL. */
RecordSection *record_section_new(const cJSON *json);
void record_section_free(RecordSection *section);
