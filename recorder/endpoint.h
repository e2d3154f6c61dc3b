/* What a recording serves under /gatepost/v1/, in front of the model traffic: agents report their
 * own events and decisions there (docs/recording.md). */
#pragma once

#include "recorder/recorder.h"

#define ENDPOINT_VARIABLE "GATEPOST_URL"
#define ENDPOINT_PATH "/gatepost/v1/"
#define ENDPOINT_EVENTS_PATH ENDPOINT_PATH "events"
/* The same for our own taps, which alone can know that they lost traffic. */
#define ENDPOINT_TAP_PATH ENDPOINT_PATH "tap"
#define ENDPOINT_CHANNELS_PATH ENDPOINT_PATH "channels/"
#define ENDPOINT_MAX_BYTES (16 << 20)

typedef struct {
    HttpBackend front;
    Recorder *recorder;    /* NULL to check what is reported, and keep none of it */
    HttpBackend *traffic;  /* gets the requests for other paths */
    HttpBackend *channels; /* serves ENDPOINT_CHANNELS_PATH; may be NULL */
    const char *withheld;  /* a pattern for paths that get a 404 and go nowhere; may be NULL */
} Endpoint;

/* `traffic` is set to the recorder's backend, if there is a recorder. */
void endpoint_init(Endpoint *endpoint, Recorder *recorder, HttpBackend *channels,
                   const char *withheld);
