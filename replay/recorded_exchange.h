/* One exchange of a Recording. */
#pragma once

#include "trace/event.h"
#include "wire/codec.h"

#define RECORDING_WEBSOCKET_STATUS 101

typedef struct {
    const Event *event;
    gint64 number;
    const char *method;
    const char *path;   /* with its query */
    int status;         /* 0 if no answer came */
    gboolean abandoned; /* the client left before the reply was over */
    Purpose purpose;
    WireApi api; /* of its path */
    GBytes *response;
    WireTurn *turn;   /* NULL unless a model answered */
    const char *flaw; /* why `response` is not the reply as it was sent, or NULL */
} RecordedExchange;
