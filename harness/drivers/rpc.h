/* The sending half of a JSON-RPC client, for drivers. */
#pragma once

#include "harness/driver.h"

/* `params` and `result` are taken. */
void rpc_request(DriverHost *host, int id, const char *method, cJSON *params);
void rpc_notify(DriverHost *host, const char *method);
/* A NULL `result` says that there is no such method. */
void rpc_respond(DriverHost *host, const cJSON *request, cJSON *result);

/* If `response` is an error, ends the turn with its words and returns TRUE. */
gboolean rpc_failed(DriverHost *host, const cJSON *response);
/* The error that a response holds, in words; or NULL. */
char *rpc_describe_error(const cJSON *response);
