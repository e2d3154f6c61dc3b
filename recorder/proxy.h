/* A listener, a recorder and the upstream client, put together for `proxy`, `record` and `replay`.
 */
#pragma once

#include "net/network.h"
#include "recorder/recorder.h"

typedef struct Proxy Proxy;

/* What answers in the upstream's place, as a replay does. */
typedef struct {
    HttpBackend *front;  /* gets what would be recorded */
    HttpBackend *others; /* gets what would be tunnelled; NULL to tunnel it */
    gboolean (*others_read)(HttpBackend *others, const char *url); /* as in HttpForward */
    HttpBackend *upstream; /* set by proxy_new, for what either of them passes on */
} StandIn;

/* Everything is borrowed until proxy_close. Either or both of `upstream` and `hosts` is given. */
typedef struct {
    const char *listen; /* as http_listen takes it; NULL for a free port on loopback */
    /* Reverse mode: the path of each request is appended to this URL. */
    const char *upstream;
    /* Forward mode: traffic to these hosts, as in HttpForward, is opened and recorded, and the
     * rest is tunnelled. */
    const char *const *hosts;
    const char *ca_file; /* where to write proxy_ca_file; NULL for a temporary file */
    /* NULL for the usual one. If it has a login, the machine's other users are refused. */
    Network *network;
    const char *withheld;     /* as in Endpoint */
    HttpBackend *channels;    /* as endpoint_init takes it */
    StandIn *stand_in;        /* may be NULL */
    RecorderOptions recorder; /* without `backend`; with no `path`, nothing is recorded */
} ProxyOptions;

/* On failure no trace is left behind. Run the loop afterwards either way. */
Proxy *proxy_new(uv_loop_t *loop, const ProxyOptions *options, GError **error);

/* "http://host:port": the client's base URL, or in forward mode its HTTPS_PROXY. */
const char *proxy_url(const Proxy *proxy);
/* NULL if nothing is recorded. */
Recorder *proxy_recorder(Proxy *proxy);
/* In forward mode, a PEM file for the client to trust: this run's authority, then the authorities
 * that the user trusts already, for the hosts that are tunnelled. It goes at proxy_close. */
const char *proxy_ca_file(const Proxy *proxy);

/* In forward mode, the certificate of that authority alone. Free with g_free. */
char *proxy_certificate(const Proxy *proxy);
/* The listening socket. Borrowed. */
int proxy_listener(const Proxy *proxy);

/* Cancels the open exchanges, ends the trace as recorder_close does, and frees the proxy. Run the
 * loop afterwards. */
gboolean proxy_close(Proxy *proxy, const Event *end, GError **error);
