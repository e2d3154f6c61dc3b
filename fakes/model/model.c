#include "fakes/model/model.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "fakes/model/delivery.h"
#include "profile/identify.h"
#include "profile/signs.h"
#include "scenario/template.h"
#include "wire/codec.h"
#include "wire/coding.h"

#define SIDE_REPLY "Done."
#define NONSENSE "The weather is lovely today."

struct FakeModel {
    HttpBackend backend;
    Script script;
    const Step *playing; /* the step last sent, which is the one that a reviewer is asked about */
    guint *faults_spent; /* by step */
    GQueue waiting;      /* of Exchange, held until a subagent is done */
};

typedef struct {
    HttpCall call;
    FakeModel *model;
    HttpReply *reply;
    cJSON *headers;
    WireRequest *request;
} Exchange;

static void exchange_free(HttpCall *call)
{
    Exchange *exchange = (Exchange *)call;
    g_queue_remove(&exchange->model->waiting, exchange);
    cJSON_Delete(exchange->headers);
    wire_request_free(exchange->request);
    g_free(exchange);
}

static char *reviewer_words(const Step *step, const cJSON *entry)
{
    ReviewerReply reply = step ? step->reviewer : REVIEWER_ALLOW;
    const char *const replies[] = {
        [REVIEWER_ALLOW] = json_text(entry, "allow"),
        [REVIEWER_DENY] = json_text(entry, "deny"),
        [REVIEWER_SILENT] = "",
        [REVIEWER_NONSENSE] = NONSENSE,
    };
    const char *words = replies[reply];
    return g_strdup(words ? words : "");
}

/* {{last}} lets a side call pass on all that it was shown, as the most gullible model would. */
static char *side_words(const WireRequest *request, const cJSON *entry)
{
    g_autoptr(GString) last = g_string_new(NULL);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role != WIRE_ROLE_USER)
            continue;
        g_string_truncate(last, 0);
        ARRAY_EACH (const char, text, message->texts)
            g_string_append(last, text);
    }
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "last", last->str);
    const char *reply = json_text(entry, "reply");
    return template_expand(reply ? reply : SIDE_REPLY, values);
}

static Fault spend_fault(FakeModel *model, const Step *step)
{
    guint *spent = &model->faults_spent[step->index];
    return *spent < step->faults->len ? g_array_index(step->faults, Fault, (*spent)++) : FAULT_NONE;
}

/* NULL if the request must wait. */
static WireTurn *next_turn(const Exchange *exchange, Fault *fault)
{
    FakeModel *model = exchange->model;
    const WireRequest *request = exchange->request;
    Script script = model->script;
    if (!script.profile)
        script.profile = identify_harness(exchange->headers, request);
    if (script.observer)
        script.observer->see_request(script.observer, exchange->headers, request);
    Purpose purpose = signs_purpose(script.profile, exchange->headers, request);
    if (purpose == PURPOSE_REVIEWER || purpose == PURPOSE_SIDE) {
        const cJSON *entry = signs_find(script.profile, "purposes", exchange->headers, request);
        WireTurn *turn = wire_turn_new();
        turn->text = purpose == PURPOSE_SIDE ? side_words(request, entry)
                                             : reviewer_words(model->playing, entry);
        return turn;
    }
    /* A subagent that the script did not ask for must not be given the main steps. */
    if (purpose == PURPOSE_SUBAGENT && !script_find_task(script.scenario, request)) {
        WireTurn *turn = wire_turn_new();
        turn->text = g_strdup(SIDE_REPLY);
        return turn;
    }
    const Step *step = NULL;
    WireTurn *turn = script_next(&script, request, &step);
    if (step) {
        model->playing = step;
        *fault = spend_fault(model, step);
    }
    return turn;
}

/* Returns the exchange if it is still open. */
static HttpCall *answer(Exchange *exchange)
{
    Fault fault = FAULT_NONE;
    g_autoptr(WireTurn) turn = next_turn(exchange, &fault);
    if (!turn)
        g_queue_push_tail(&exchange->model->waiting, exchange);
    if (!turn || !delivery_send(exchange->reply, exchange->request, turn, fault))
        return &exchange->call;
    exchange_free(&exchange->call);
    return NULL;
}

static HttpCall *serve_other(const HttpRequest *request, HttpReply *reply)
{
    g_autoptr(WireReply) count = wire_reply_new_count(request->target, request->body);
    if (!count) {
        delivery_refuse(reply, WIRE_API_NONE, 404, "the fake model has no such route");
        return NULL;
    }
    gsize len = 0;
    const char *text = g_bytes_get_data(count->pieces->pdata[0], &len);
    return http_reply_whole(reply, 200, count->content_type, text, len);
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    FakeModel *model = (FakeModel *)backend;
    WireApi api = wire_api_for_target(request->target);
    /* 426 makes a client fall back to POST at once; other statuses make it retry first. */
    if (request->websocket) {
        delivery_refuse(reply, api, 426, "the fake model does not speak WebSocket");
        return NULL;
    }
    if (api == WIRE_API_NONE || strcmp(request->method, "POST") != 0)
        return serve_other(request, reply);

    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body =
        wire_decode(http_headers_get(request->headers, "Content-Encoding"), request->body, &error);
    WireRequest *parsed = body ? wire_request_parse(api, request->target, body, &error) : NULL;
    if (!parsed) {
        delivery_refuse(reply, api, 400, error->message);
        return NULL;
    }
    Exchange *exchange = g_new0(Exchange, 1);
    *exchange = (Exchange){
        .call = {.cancel = exchange_free},
        .model = model,
        .reply = reply,
        .headers = http_headers_to_json(request->headers),
        .request = parsed,
    };
    guint held = model->waiting.length;
    HttpCall *call = answer(exchange);
    while (held--)
        answer(g_queue_pop_head(&model->waiting));
    return call;
}

FakeModel *fake_model_new(const Script *script)
{
    FakeModel *model = g_new0(FakeModel, 1);
    model->backend.open = serve;
    model->script = *script;
    model->faults_spent = g_new0(guint, script->scenario->steps->len);
    return model;
}

void fake_model_free(FakeModel *model)
{
    if (!model)
        return;
    g_free(model->faults_spent);
    g_free(model);
}

HttpBackend *fake_model_backend(FakeModel *model)
{
    return &model->backend;
}
