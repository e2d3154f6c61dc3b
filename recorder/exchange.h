/* Turns one request and its response into events. Runs on the writer thread. */
#pragma once

#include "net/http.h"
#include "recorder/scribe.h"

/* Of a longer response, only this much is recorded. */
#define EXCHANGE_MAX_RESPONSE_BYTES (64 << 20)

typedef struct {
    int status;         /* 0 if none came */
    GPtrArray *headers; /* NULL if none came */
    gint64 first_byte_us;
    GString *body;      /* still in its Content-Encoding */
    gboolean truncated; /* it was longer than `body` */
    char *failure;
} Response;

void response_init(Response *response);
void response_append(Response *response, const char *data, size_t len);
void response_clear(Response *response);

typedef struct Exchange Exchange;

/* Numbers the exchange and writes what its request shows: context, prompt and tool results. */
Exchange *exchange_begin(Scribe *scribe, HttpRequest *request);

/* Writes the exchange and what its response shows, and frees it. */
void exchange_end(Scribe *scribe, Exchange *exchange, const Response *response);
