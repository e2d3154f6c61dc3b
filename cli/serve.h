/* For the commands that are servers. */
#pragma once

#include <uv.h>

#include "recorder/proxy.h"

/* Serves `backend` at `address`, the value of --listen, until SIGINT, SIGTERM or SIGHUP. */
gboolean serve_backend(uv_loop_t *loop, const char *address, HttpBackend *backend, GError **error);

/* The same for a recording proxy, on the default loop. `notice`, unless NULL, is said once it is
 * up. */
gboolean serve_proxy(const ProxyOptions *options, const char *notice, GError **error);

/* Checks the values of an option that takes host names. `hosts` may be NULL. */
gboolean serve_check_hosts(const char *option, char **hosts, GError **error);
