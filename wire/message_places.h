/* Finds where the messages of a request stand in its body. */
#pragma once

#include "base/slice.h"
#include "wire/turn.h"

typedef struct {
    size_t start; /* offsets in the body */
    size_t end;
    const cJSON *json; /* borrowed from the request's */
} MessagePlace;

/* Of MessagePlace, one for each message of `request`, which was parsed from `body`. NULL unless the
 * messages are the elements of one array. */
GArray *message_places_find(const WireRequest *request, Slice body);
