/* OTLP's binary encoding, from its JSON one. */
#pragma once

#include "base/json.h"

/* `request` is what spans_from_trace returns. */
void protobuf_append(GString *out, const cJSON *request);
