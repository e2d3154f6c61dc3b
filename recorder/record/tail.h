/* Follows the files that match a glob, and gives the JSON lines that are added to them. */
#pragma once

#include "base/json.h"

typedef struct Tail Tail;

/* What the files hold already is passed over. */
Tail *tail_new(const char *pattern);
void tail_free(Tail *tail);

/* An array of the whole lines added since the last call, less those that are not JSON. */
cJSON *tail_read(Tail *tail);
