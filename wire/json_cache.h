/* Parses a series of JSON objects, each much like the last. It remembers the bytes of every member,
 * and of every element of a member that is an array; where the next text has the same bytes in the
 * same position, their nodes move over to the new tree unparsed. Private to wire/. */
#pragma once

#include "base/json.h"

typedef struct JsonCache JsonCache;

JsonCache *json_cache_new(void);
void json_cache_free(JsonCache *cache);

/* NULL unless `text` is one object. The tree is borrowed until the next call. */
cJSON *json_cache_parse(JsonCache *cache, GBytes *text);

/* Just past the value that starts at `at`, or `end` if it is cut. It does not check the value. */
const char *json_cache_skip_value(const char *at, const char *end);
