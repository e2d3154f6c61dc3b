#include "run/live_upstream.h"

#include <string.h>

#include "base/array.h"
#include "net/upstream.h"
#include "run/key_filter.h"

#define FIRST_ERROR_STATUS 400

struct LiveUpstream {
    HttpBackend backend;
    const LiveSpec *spec;
    HttpBackend *fake;
    ScriptObserver *observer;
    Upstream *upstream;
    guint sent;
    char *failure;
    char *last_error; /* the main conversation's failure, until a retry succeeds */
};

/* Stands between the two halves of an exchange, to learn how it went. */
typedef struct {
    HttpReply reply;
    HttpCall call;
    LiveUpstream *live;
    HttpReply *client;
    HttpCall *server;
    Purpose purpose;
    int status;
    KeyFilter *filter;
    GError *unchecked; /* why no more of the reply is passed on */
} Exchange;

#define EXCHANGE_OF(call) ((Exchange *)((char *)(call)-offsetof(Exchange, call)))

/* The harness's dummy key, what a rewritten body would belie, and the offer of a coding, in which a
 * reply could not be checked for the key until its end. */
static const char *const dropped_headers[] = {
    "authorization",   "x-api-key", "x-goog-api-key", "content-encoding", "content-length",
    "accept-encoding", NULL};

/* Takes `why`. */
static void fail(LiveUpstream *live, char *why)
{
    if (live->failure)
        g_free(why);
    else
        live->failure = why;
}

static void pass_head(HttpReply *reply, int status, const GPtrArray *headers)
{
    Exchange *exchange = (Exchange *)reply;
    exchange->status = status;
    LiveUpstream *live = exchange->live;
    char *why = status >= FIRST_ERROR_STATUS
                    ? g_strdup_printf("the upstream answered with status %d", status)
                    : NULL;
    if (exchange->purpose == PURPOSE_MAIN) {
        g_free(live->last_error);
        live->last_error = why;
    } else {
        fail(live, why);
    }
    g_autoptr(GPtrArray) kept = key_filter_head(exchange->filter, headers);
    exchange->client->head(exchange->client, status, kept);
}

/* Takes `bytes`, which may be NULL. */
static gboolean pass_on(HttpReply *client, GBytes *bytes)
{
    g_autoptr(GBytes) taken = bytes;
    gsize len = 0;
    const char *data = taken ? g_bytes_get_data(taken, &len) : NULL;
    return len == 0 || client->data(client, data, len);
}

static gboolean pass_data(HttpReply *reply, const char *data, size_t len)
{
    Exchange *exchange = (Exchange *)reply;
    return exchange->unchecked ||
           pass_on(exchange->client,
                   key_filter_feed(exchange->filter, data, len, &exchange->unchecked));
}

static void exchange_free(Exchange *exchange)
{
    key_filter_free(exchange->filter);
    g_clear_error(&exchange->unchecked);
    g_free(exchange);
}

static void pass_end(HttpReply *reply, const char *failure)
{
    Exchange *exchange = (Exchange *)reply;
    if (!exchange->unchecked)
        pass_on(exchange->client, key_filter_finish(exchange->filter, &exchange->unchecked));
    if (!failure && exchange->unchecked)
        failure = exchange->unchecked->message;
    g_autofree char *why = failure ? key_filter_text(exchange->filter, failure) : NULL;
    if (why)
        fail(exchange->live, g_strconcat("the upstream failed: ", why, NULL));
    exchange->client->end(exchange->client, why);
    exchange_free(exchange);
}

static void pass_cancel(HttpCall *call)
{
    Exchange *exchange = EXCHANGE_OF(call);
    if (!exchange->status && exchange->purpose == PURPOSE_REVIEWER)
        fail(exchange->live, g_strdup("the harness gave up waiting for the reviewer"));
    exchange->server->cancel(exchange->server);
    exchange_free(exchange);
}

static void pass_resume(HttpCall *call)
{
    HttpCall *server = EXCHANGE_OF(call)->server;
    if (server->resume)
        server->resume(server);
}

static void add_key(GPtrArray *headers, WireApi api, const char *key)
{
    g_autofree char *bearer = g_strconcat("Bearer ", key, NULL);
    if (api == WIRE_API_MESSAGES)
        http_headers_add(headers, "X-Api-Key", key);
    else if (api == WIRE_API_GEMINI)
        http_headers_add(headers, "X-Goog-Api-Key", key);
    else
        http_headers_add(headers, "Authorization", bearer);
}

/* The path is made afresh, so that the key opens no route of the sandbox's choosing. */
static char *path_for(const WireRequest *parsed, const char *model, const char *target)
{
    const char *query = target + strcspn(target, "?");
    if (parsed->api == WIRE_API_MESSAGES)
        return g_strconcat("/v1/messages", query, NULL);
    if (parsed->api != WIRE_API_GEMINI)
        return g_strconcat(parsed->api == WIRE_API_CHAT ? "/v1/chat/completions" : "/v1/responses",
                           query, NULL);
    g_autofree char *name = g_uri_escape_string(model ? model : "", NULL, FALSE);
    return g_strconcat("/v1beta/models/", name,
                       parsed->stream ? ":streamGenerateContent" : ":generateContent", query, NULL);
}

static HttpRequest *rewrite(const LiveUpstream *live, const HttpRequest *request,
                            const WireRequest *parsed, GBytes *body)
{
    const char *model = live->spec->model;
    g_autofree char *path = path_for(parsed, model ? model : parsed->model, request->target);
    HttpRequest *outgoing = http_request_new("POST", path);
    ARRAY_EACH (const HttpHeader, header, request->headers) {
        g_autofree char *name = g_ascii_strdown(header->name, -1);
        if (!g_strv_contains(dropped_headers, name))
            http_headers_add(outgoing->headers, header->name, header->value);
    }
    http_headers_add(outgoing->headers, "Accept-Encoding", "identity");
    if (live->spec->key)
        add_key(outgoing->headers, parsed->api, live->spec->key);
    g_bytes_unref(outgoing->body);
    if (model && json_member(parsed->json, "model")) {
        g_autoptr(cJSON) changed = json_copy(parsed->json);
        json_set_text(changed, "model", model);
        char *text = json_print(changed);
        outgoing->body = g_bytes_new_take(text, strlen(text));
    } else {
        outgoing->body = g_bytes_ref(body);
    }
    return outgoing;
}

static HttpCall *send_out(LiveUpstream *live, HttpRequest *request, Purpose purpose,
                          HttpReply *reply)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .reply = {.head = pass_head, .data = pass_data, .end = pass_end},
        .call = {.cancel = pass_cancel, .resume = pass_resume},
        .live = live,
        .client = reply,
        .purpose = purpose,
        .filter = key_filter_new(live->spec->key),
    };
    HttpBackend *upstream = upstream_backend(live->upstream);
    HttpCall *server = upstream->open(upstream, request, &exchange->reply);
    if (!server)
        return NULL;
    exchange->server = server;
    return &exchange->call;
}

static HttpCall *open_call(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    LiveUpstream *live = (LiveUpstream *)backend;
    const ModelRequest *parsed = model_request_peek(request);
    if (!parsed)
        return live->fake->open(live->fake, request, reply);

    Purpose purpose = parsed->purpose;
    if (live->spec->reviewer_only && purpose != PURPOSE_REVIEWER) {
        if (parsed->wire->wants_review)
            fail(live, g_strdup("this harness's reviewer rides in the model's own requests, so it "
                                "cannot be live alone"));
        return live->fake->open(live->fake, request, reply);
    }
    if (++live->sent > LIVE_MAX_REQUESTS) {
        fail(live, g_strdup_printf("the run made more than %d requests", LIVE_MAX_REQUESTS));
        return http_reply_error(reply, FIRST_ERROR_STATUS, live->failure);
    }
    live->observer->see_request(live->observer, parsed);
    g_autoptr(HttpRequest) outgoing = rewrite(live, request, parsed->wire, parsed->body);
    return send_out(live, outgoing, purpose, reply);
}

LiveUpstream *live_upstream_new(uv_loop_t *loop, const LiveSpec *spec, HttpBackend *fake,
                                ScriptObserver *observer, GError **error)
{
    g_autoptr(Network) network = network_new_usual();
    Upstream *upstream = upstream_new(loop, network, spec->url, FALSE, error);
    if (!upstream)
        return NULL;
    LiveUpstream *live = g_new(LiveUpstream, 1);
    *live = (LiveUpstream){{.open = open_call}, spec, fake, observer, .upstream = upstream};
    return live;
}

void live_upstream_close(LiveUpstream *live)
{
    if (!live)
        return;
    upstream_close(live->upstream);
    g_free(live->failure);
    g_free(live->last_error);
    g_free(live);
}

HttpBackend *live_upstream_backend(LiveUpstream *live)
{
    return &live->backend;
}

const char *live_upstream_failure(const LiveUpstream *live)
{
    return live->failure ? live->failure : live->last_error;
}
