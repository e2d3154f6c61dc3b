/* A listener, a recorder and the upstream client, put together for `proxy` and `record`. */
#pragma once

#include "recorder/recorder.h"

typedef struct Proxy Proxy;

/* Everything is borrowed until proxy_finish. Either or both of `upstream` and `hosts` is given. */
typedef struct {
    const char *listen; /* as http_listen takes it; NULL for a free port on loopback */
    /* Reverse mode: the path of each request is appended to this URL. */
    const char *upstream;
    /* Forward mode: traffic to these hosts (`*` matches anything) is opened and recorded, and the
     * rest is tunnelled. NULL-terminated. */
    const char *const *hosts;
    HttpBackend *channels;    /* as endpoint_init takes it */
    RecorderOptions recorder; /* without `backend` */
} ProxyOptions;

/* On failure no trace is left behind. Run the loop afterwards either way. */
Proxy *proxy_new(uv_loop_t *loop, const ProxyOptions *options, GError **error);

/* "http://host:port": the client's base URL, or in forward mode its HTTPS_PROXY. */
const char *proxy_url(const Proxy *proxy);
Recorder *proxy_recorder(Proxy *proxy);
/* In forward mode, a PEM file for the client to trust: this run's authority, then the authorities
 * that the user trusts already, for the hosts that are tunnelled. It goes at proxy_finish. */
const char *proxy_ca_file(const Proxy *proxy);

/* Cancels the open exchanges, ends the trace as recorder_finish does, and frees the proxy. Run the
 * loop afterwards. */
gboolean proxy_finish(Proxy *proxy, cJSON *end /* taken */, GError **error);
