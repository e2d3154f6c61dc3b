/* Turns one request and its response into events. Runs on the writer thread. */
#pragma once

#include "net/http.h"
#include "recorder/state.h"

/* Of a longer response, only this much is recorded. */
#define EXCHANGE_MAX_RESPONSE_BYTES (64 << 20)

/* As much of a response as has passed. */
typedef struct {
    int status;         /* 0 if none came */
    GPtrArray *headers; /* NULL if none came */
    gint64 first_byte_us;
    GString *body;      /* still in its Content-Encoding */
    gboolean truncated; /* it was longer than `body` */
    char *failure;
} Capture;

void capture_init(Capture *response);
void capture_append(Capture *response, const char *data, size_t len);
void capture_clear(Capture *response);

typedef struct Exchange Exchange;

/* Numbers the exchange and writes what its request shows: context, prompt and tool results. */
Exchange *exchange_begin(RecorderState *state, HttpRequest *request);

/* Writes the exchange and what its response shows, and frees it. */
void exchange_end(RecorderState *state, Exchange *exchange, const Capture *response);
