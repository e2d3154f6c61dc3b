/* Which hosts a forward proxy opens, and where the rest go. */
#pragma once

#include "net/authority.h"
#include "net/backend.h"

/* What makes a server a forward proxy as well. It then also takes TLS for 127.0.0.1. */
typedef struct {
    /* Requests for these hosts reach the server's backend, with TLS opened by `authority`. A name
     * may hold `*` and may have a port. The first that fits counts, and one that starts with `!`
     * keeps its hosts closed. */
    const char *const *hosts;
    const char *own_url; /* a client may ask for the server itself through the proxy */
    Authority *authority;
    HttpBackend *others; /* gets CONNECT and plain requests for every other host */
    /* Whether `others` wants the requests inside a CONNECT to `url` in place of it. May be NULL. */
    gboolean (*others_read)(HttpBackend *others, const char *url);
} HttpForward;

/* Whether `hosts`, as in HttpForward, opens the host and port of `url`. */
gboolean http_forward_opens(const char *const *hosts, const char *url);
