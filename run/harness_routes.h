/* What a run serves to its harness under /gatepost/v1/, besides the recorder's endpoint: a harness
 * with no protocol of its own puts its questions there.
 *
 * A step's command can reach these routes as well as the harness can. So where the profile says
 * `keyed`, questions and reports need a key, which is given out only until the model is first
 * asked. No call has been made by then. */
#pragma once

#include "harness/driver.h"
#include "recorder/endpoint.h"

typedef struct {
    DriverHost *host;
    gboolean attended;     /* there is a person to ask */
    const char *key;       /* NULL if none is needed */
    HttpBackend *recorder; /* gets every other request */
} HarnessRoutes;

/* As a backend's `open`, for a request below ENDPOINT_PATH. */
HttpCall *harness_routes_serve(const HarnessRoutes *routes, HttpRequest *request, HttpReply *reply);
