/* What a request has beside its conversation, for a strict replay. Each text belongs to the mask,
 * and has a line "NAME\tJSON" for each tool or setting, in order. */
#pragma once

#include "replay/mask.h"
#include "wire/turn.h"

const char *request_details_schemas(Mask *mask, const WireRequest *request);
const char *request_details_settings(Mask *mask, const WireRequest *request);
