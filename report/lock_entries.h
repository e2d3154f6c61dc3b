/* A target's policy as a lock holds it, under the key `policy`. Private to report/. */
#pragma once

#include "base/document.h"

extern const Schema lock_entries_schema;

/* From PolicyEntry. Neither the layout of a file nor an order that its harness ignores shows. */
cJSON *lock_entries_describe(const GPtrArray *entries);

/* PolicyEntry that own their texts, and have no line or place. `policy` is a node of `document`. */
GPtrArray *lock_entries_read(const Document *document, const cJSON *policy, GError **error);
