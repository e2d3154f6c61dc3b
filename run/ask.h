/* The route by which a harness with no protocol of its own puts a question to the person. */
#pragma once

#include "harness/driver.h"
#include "recorder/endpoint.h"

#define ASK_PATH ENDPOINT_PATH "ask"

/* Answers a request for ASK_PATH by `host`, which is NULL where nobody can be asked. Returns NULL,
 * for a backend's `open` to return. */
HttpCall *ask_serve(DriverHost *host, const HttpRequest *request, HttpReply *reply);
