/* How one response is framed on an HTTP/1.1 connection. No I/O. */
#pragma once

#include "net/http.h"

typedef enum {
    FRAMING_NO_BODY,
    FRAMING_LENGTH,
    FRAMING_CHUNKS,
    FRAMING_UNTIL_CLOSE,
} Framing;

typedef struct {
    /* Set by the caller, from the request. */
    gboolean head_only;
    gboolean http_1_0;
    gboolean keep_alive;
    /* Set by response_head. */
    Framing framing;
    guint64 remaining; /* of FRAMING_LENGTH */
} Response;

/* Each appends to `out`. Headers that belong to another connection are left out. */
void response_head(Response *response, int status, const GPtrArray *headers, GString *out);
void response_data(Response *response, const char *data, size_t len, GString *out);
/* Returns whether the connection can carry another request. */
gboolean response_end(Response *response, GString *out);

/* Accepts the WebSocket that a client asked for with `key`. */
void response_upgrade(const char *key, const GPtrArray *headers, GString *out);
