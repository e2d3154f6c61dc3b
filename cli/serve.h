/* For the commands that are servers. */
#pragma once

#include <uv.h>

#include "net/backend.h"

/* Runs `loop` until SIGINT, SIGTERM or SIGHUP, having said on stdout that it listens at `url`. */
void serve_until_signal(uv_loop_t *loop, const char *url);

/* Serves `backend` at `address`, the value of --listen, until such a signal. */
gboolean serve_backend(uv_loop_t *loop, const char *address, HttpBackend *backend, GError **error);
