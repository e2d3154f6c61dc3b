/* Parses a series of JSON objects, each much like the last. It remembers where every member is,
 * also in a member that is an object, and every element of those that are arrays; where the next
 * text repeats one, its nodes move over to the new tree unparsed. Private to wire/. */
#pragma once

#include "base/json.h"
#include "base/slice.h"

typedef struct JsonCache JsonCache;

JsonCache *json_cache_new(void);
void json_cache_free(JsonCache *cache);

/* NULL unless `text` is one object. `copies` is as from delta_find for the last text and this one.
 * The tree is borrowed until the next call. */
cJSON *json_cache_parse(JsonCache *cache, Slice text, const GArray *copies);

/* Just past the value that starts at `at`, or `end` if it is cut. It does not check the value. */
const char *json_cache_skip_value(const char *at, const char *end);
