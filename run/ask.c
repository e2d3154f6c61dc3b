#include "run/ask.h"

#include <string.h>

static HttpCall *reply_with(HttpReply *reply, int status, const char *key, const char *text)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_set_text(object, key, text);
    g_autofree char *body = json_print(object);
    return http_reply_whole(reply, status, "application/json", body, strlen(body));
}

HttpCall *ask_serve(DriverHost *host, const HttpRequest *request, HttpReply *reply)
{
    if (strcmp(request->method, "POST") != 0)
        return reply_with(reply, 405, "error", "a question must be sent with POST");
    g_autoptr(cJSON) body = json_parse_bytes(request->body);
    if (!cJSON_IsObject(body))
        return reply_with(reply, 400, "error",
                          "a question must be a JSON object, such as {\"call_id\": \"call_1\"}");
    if (!host)
        return reply_with(reply, 404, "error", "nobody can be asked under the headless front end");
    DriverQuestion question = {
        .call_id = json_text(body, "call_id"),
        .reason = json_text(body, "reason"),
    };
    return reply_with(reply, 200, "answer", answer_names[host->ask(host, &question)]);
}
