/* Sends events to the reporting endpoint of a recording that another process is making. */
#pragma once

#include "base/json.h"

typedef struct Join Join;

/* `url` is the value of GATEPOST_URL. */
Join *join_new(const char *url);
void join_free(Join *join);

/* Blocks until the recorder has taken the event, or a few seconds have passed. */
gboolean join_send(Join *join, const char *kind, const cJSON *fields, GError **error);
