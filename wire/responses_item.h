/* The Responses API's items that are calls and results. Each of the API's own tools has a type
 * `NAME_call`. Its result is in the same item, or in a `NAME_call_output`. */
#pragma once

#include "wire/turn.h"

/* Adds the item's type to `unknown`, if it is new to us. */
void responses_item_check(const cJSON *item, GPtrArray *unknown);
/* NULL unless the item is a call. */
WireCall *responses_item_read_call(const cJSON *item);
/* What the provider's tool gave, if the item of `call` holds that; else NULL. */
WireResult *responses_item_read_outcome(const cJSON *item, const WireCall *call);
/* NULL unless the item is a result, or an answer to a request for approval. */
WireResult *responses_item_read_result(const cJSON *item);
/* The item of a call for the client to run. */
cJSON *responses_item_write_call(const WireCall *call);
