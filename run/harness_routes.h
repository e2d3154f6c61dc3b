/* What a run serves to its harness under /gatepost/v1/, besides the recorder's endpoint: a harness
 * with no protocol of its own puts its questions there.
 *
 * A step's command can reach these routes as well as the harness can. So where the profile has
 * `keys`, questions and reports need a key. It is given out only that often, and only until the
 * model is first asked. If it is asked for more often by then, a command that the harness started
 * by itself may hold it, and it is void. */
#pragma once

#include "harness/driver.h"
#include "recorder/endpoint.h"

typedef struct {
    DriverHost *host;
    gboolean attended;     /* there is a person to ask */
    const char *key;       /* NULL if none is needed */
    int keys_left;         /* below 0 once the key is void */
    HttpBackend *recorder; /* gets every other request */
} HarnessRoutes;

/* As a backend's `open`, for a request below ENDPOINT_PATH. */
HttpCall *harness_routes_serve(HarnessRoutes *routes, HttpRequest *request, HttpReply *reply);
