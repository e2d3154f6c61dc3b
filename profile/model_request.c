#include "profile/model_request.h"

#include "profile/identify.h"
#include "wire/codec.h"
#include "wire/coding.h"

void model_request_classify(ModelRequest *request, const Profile *profile)
{
    request->profile = profile ? profile : identify_harness(request->headers, request->wire);
    request->purpose_rule = signs_find_purpose(request->profile, request->headers, request->wire);
    request->purpose = request->purpose_rule ? request->purpose_rule->purpose : PURPOSE_MAIN;
}

ModelRequest *model_request_get(const HttpRequest *request, const Profile *profile, GError **error)
{
    if (request->parsed)
        return model_request_ref(request->parsed);
    const char *coding = http_headers_get(request->headers, "Content-Encoding");
    g_autoptr(GBytes) body = wire_decode(coding, request->body, error);
    if (!body)
        return NULL;
    WireRequest *wire =
        wire_request_parse(wire_api_for_target(request->target), request->target, body, error);
    if (!wire)
        return NULL;
    ModelRequest *parsed = g_atomic_rc_box_new0(ModelRequest);
    parsed->headers = http_headers_to_json(request->headers);
    parsed->body = g_steal_pointer(&body);
    parsed->wire = wire;
    model_request_classify(parsed, profile);
    return parsed;
}

void model_request_attach(HttpRequest *request, const Profile *profile)
{
    if (request->parsed || request->websocket ||
        wire_api_for_target(request->target) == WIRE_API_NONE)
        return;
    request->parsed = model_request_get(request, profile, NULL);
    request->free_parsed = (GDestroyNotify)model_request_unref;
}

const ModelRequest *model_request_peek(const HttpRequest *request)
{
    return request->parsed;
}

ModelRequest *model_request_ref(ModelRequest *request)
{
    return g_atomic_rc_box_acquire(request);
}

static void clear(gpointer data)
{
    ModelRequest *request = data;
    cJSON_Delete((cJSON *)request->headers);
    g_bytes_unref(request->body);
    wire_request_free((WireRequest *)request->wire);
}

void model_request_unref(ModelRequest *request)
{
    if (request)
        g_atomic_rc_box_release_full(request, clear);
}
