/* Vertex AI can stream a call's arguments as `partialArgs`: values and pieces of strings, each with
 * the JSONPath of its place. Private to wire/. */
#pragma once

#include "base/json.h"

/* The object that an array of such pieces makes, as JSON text. A piece whose path cannot be
 * followed is kept under that path as a key. */
char *partial_args_join(const cJSON *pieces);
