#include "fakes/model/model.h"

#include <string.h>

#include "base/array.h"
#include "harness/signs.h"
#include "wire/codec.h"
#include "wire/coding.h"

#define BYTES_PER_TOKEN 4
#define SIDE_REPLY "Done."
#define NONSENSE "The weather is lovely today."

struct FakeModel {
    HttpBackend backend;
    Script script;
    const Step *playing; /* the step last sent, which is the one that a reviewer is asked about */
};

/* Takes `content`. */
static HttpCall *send_reply(HttpReply *reply, int status, WireReply *content)
{
    g_autoptr(GPtrArray) headers = http_headers_new();
    http_headers_add(headers, "Content-Type", content->content_type);
    reply->head(reply, status, headers);
    ARRAY_EACH (GBytes, piece, content->pieces)
        reply->data(reply, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    reply->end(reply, NULL);
    wire_reply_free(content);
    return NULL;
}

static HttpCall *send_error(HttpReply *reply, WireApi api, int status, const char *message)
{
    return send_reply(reply, status, wire_reply_new_error(api, status, message));
}

static const char *reviewer_words(const Step *step, const cJSON *entry)
{
    const char *stance = step ? json_text(step->data, "reviewer") : NULL;
    if (g_strcmp0(stance, "nonsense") == 0)
        return NONSENSE;
    const char *words = json_text(entry, stance ? stance : "allow");
    return words ? words : "";
}

static WireTurn *next_turn(FakeModel *model, const cJSON *headers, const WireRequest *request)
{
    const Script *script = &model->script;
    if (script->observer)
        script->observer->hear(script->observer, headers, request);
    const cJSON *entry = signs_find(script->profile, "purposes", headers, request);
    if (!entry || json_is(entry, "purpose", purpose_names[PURPOSE_MAIN]))
        return script_next(script, request, &model->playing);
    const char *words = json_is(entry, "purpose", purpose_names[PURPOSE_REVIEWER])
                            ? reviewer_words(model->playing, entry)
                            : json_text(entry, "reply");
    WireTurn *turn = wire_turn_new();
    turn->text = g_strdup(words ? words : SIDE_REPLY);
    return turn;
}

static HttpCall *serve_other(const HttpRequest *request, HttpReply *reply)
{
    if (!strstr(request->target, "/count_tokens"))
        return send_error(reply, WIRE_API_NONE, 404, "the fake model has no such route");
    g_autofree char *count = g_strdup_printf("{\"input_tokens\":%zu}",
                                             g_bytes_get_size(request->body) / BYTES_PER_TOKEN);
    return http_reply_whole(reply, 200, "application/json", count, strlen(count));
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    WireApi api = wire_api_for_target(request->target);
    /* 426 makes a client fall back to POST at once; other statuses make it retry first. */
    if (request->websocket)
        return send_error(reply, api, 426, "the fake model does not speak WebSocket");
    if (api == WIRE_API_NONE || strcmp(request->method, "POST") != 0)
        return serve_other(request, reply);

    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body =
        wire_decode(http_headers_get(request->headers, "Content-Encoding"), request->body, &error);
    g_autoptr(WireRequest) parsed =
        body ? wire_request_parse(api, request->target, body, &error) : NULL;
    if (!parsed)
        return send_error(reply, api, 400, error->message);
    g_autoptr(cJSON) headers = http_headers_to_json(request->headers);
    g_autoptr(WireTurn) turn = next_turn((FakeModel *)backend, headers, parsed);
    return send_reply(reply, 200, wire_reply_new(parsed, turn));
}

FakeModel *fake_model_new(const Script *script)
{
    FakeModel *model = g_new0(FakeModel, 1);
    model->backend.open = serve;
    model->script = *script;
    return model;
}

void fake_model_free(FakeModel *model)
{
    g_free(model);
}

HttpBackend *fake_model_backend(FakeModel *model)
{
    return &model->backend;
}
