#include "harness/drivers/rpc.h"

#define METHOD_NOT_FOUND (-32601)

static cJSON *message_new(void)
{
    cJSON *message = cJSON_CreateObject();
    json_set_text(message, "jsonrpc", "2.0");
    return message;
}

void rpc_request(DriverHost *host, int id, const char *method, cJSON *params)
{
    cJSON *message = message_new();
    json_set_int(message, "id", id);
    json_set_text(message, "method", method);
    json_set(message, "params", params);
    host->send(host, message);
}

void rpc_notify(DriverHost *host, const char *method)
{
    cJSON *message = message_new();
    json_set_text(message, "method", method);
    host->send(host, message);
}

void rpc_respond(DriverHost *host, const cJSON *request, cJSON *result)
{
    cJSON *message = message_new();
    json_set(message, "id", json_copy(json_member(request, "id")));
    if (result) {
        json_set(message, "result", result);
    } else {
        cJSON *error = cJSON_AddObjectToObject(message, "error");
        json_set_int(error, "code", METHOD_NOT_FOUND);
        json_set_text(error, "message", "Gatepost does not handle this request");
    }
    host->send(host, message);
}

/* The message is often just "Internal error", with the cause in the data. */
char *rpc_describe_error(const cJSON *response)
{
    const cJSON *error = json_member(response, "error");
    if (!cJSON_IsObject(error))
        return NULL;
    const char *message = json_text(error, "message");
    const cJSON *data = json_member(error, "data");
    g_autofree char *details = data && !cJSON_IsNull(data) ? json_print(data) : NULL;
    return g_strjoin(" ", message ? message : "a request failed", details, NULL);
}

gboolean rpc_failed(DriverHost *host, const cJSON *response)
{
    g_autofree char *words = rpc_describe_error(response);
    if (words)
        host->finish_turn(host, words);
    return words != NULL;
}
