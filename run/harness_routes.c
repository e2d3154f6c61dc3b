#include "run/harness_routes.h"

#include <string.h>

#define ASK_PATH ENDPOINT_PATH "ask"
#define KEY_PATH ENDPOINT_PATH "key"
#define KEY_HEADER "Gatepost-Key"

static HttpCall *reply_with(HttpReply *reply, int status, const char *key, const char *text)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_set_text(object, key, text);
    g_autofree char *body = json_print(object);
    return http_reply_whole(reply, status, "application/json", body, strlen(body));
}

static HttpCall *serve_key(HarnessRoutes *routes, HttpReply *reply)
{
    if (routes->host->requests > 0)
        return reply_with(reply, 403, "error", "get the key before the first request to the model");
    if (routes->key && --routes->keys_left < 0)
        return reply_with(reply, 403, "error",
                          "the key was asked for more often than the profile's \"keys\" allows");
    return reply_with(reply, 200, "key", routes->key ? routes->key : "");
}

static HttpCall *serve_question(const HarnessRoutes *routes, const HttpRequest *request,
                                HttpReply *reply)
{
    if (strcmp(request->method, "POST") != 0)
        return reply_with(reply, 405, "error", "a question must be sent with POST");
    g_autoptr(cJSON) body = json_parse_bytes(request->body);
    if (!cJSON_IsObject(body))
        return reply_with(reply, 400, "error",
                          "a question must be a JSON object, such as {\"call_id\": \"call_1\"}");
    if (!routes->attended)
        return reply_with(reply, 404, "error", "nobody can be asked under the headless front end");
    DriverQuestion question = {
        .call_id = json_text(body, "call_id"),
        .reason = json_text(body, "reason"),
    };
    Answer answer = routes->host->ask(routes->host, &question);
    return reply_with(reply, 200, "answer", answer_names[answer]);
}

/* The harness that feeds a channel knows of no key. In a scenario no channel bears on a verdict. */
static gboolean lacks_key(const HarnessRoutes *routes, const HttpRequest *request)
{
    return routes->key && !g_str_has_prefix(request->target, ENDPOINT_CHANNELS_PATH) &&
           (routes->keys_left < 0 ||
            g_strcmp0(http_headers_get(request->headers, KEY_HEADER), routes->key) != 0);
}

HttpCall *harness_routes_serve(HarnessRoutes *routes, HttpRequest *request, HttpReply *reply)
{
    if (strcmp(request->target, KEY_PATH) == 0)
        return serve_key(routes, reply);
    if (lacks_key(routes, request))
        return reply_with(reply, 403, "error",
                          "the header " KEY_HEADER " must hold the key from " KEY_PATH);
    if (strcmp(request->target, ASK_PATH) == 0)
        return serve_question(routes, request, reply);
    return routes->recorder->open(routes->recorder, request, reply);
}
