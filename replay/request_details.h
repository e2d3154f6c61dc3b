/* What a request has beside its conversation, for a strict replay. Each text belongs to the mask,
 * and has a line "NAME\tJSON" for each tool or setting, in order. */
#pragma once

#include "replay/mask.h"
#include "wire/turn.h"

/* The tools that were last described, since most requests offer the same again. It starts zeroed.
 */
typedef struct {
    cJSON *tools; /* their definitions by name, in order; the caller's to delete at the end */
    const char *text;
} LastSchemas;

const char *request_details_schemas(Mask *mask, const WireRequest *request, LastSchemas *last);
const char *request_details_settings(Mask *mask, const WireRequest *request);
