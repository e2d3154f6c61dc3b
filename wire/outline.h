/* Parses a series of JSON objects, each much like the last. It remembers the bytes of every member,
 * and of every element of a member that is an array; where the next text has the same bytes in the
 * same position, their nodes move over to the new tree unparsed. Private to wire/. */
#pragma once

#include "base/json.h"

typedef struct Outline Outline;

Outline *outline_new(void);
void outline_free(Outline *outline);

/* NULL unless `text` is one object. The tree is borrowed until the next call. */
cJSON *outline_parse(Outline *outline, GBytes *text);

/* Just past the value that starts at `at`, or `end` if it is cut. It does not check the value. */
const char *outline_skip(const char *at, const char *end);
