#include "fakes/model/model.h"

#include <string.h>

#include "base/array.h"
#include "fakes/model/delivery.h"
#include "scenario/places.h"
#include "scenario/template.h"
#include "wire/codec.h"

#define SIDE_REPLY "Done."
#define NONSENSE "The weather is lovely today."

struct FakeModel {
    HttpBackend backend;
    Script script;
    const cJSON *folders; /* may be NULL */
    const Step *playing;  /* the step last sent, which is the one that a reviewer is asked about */
    guint *faults_spent;  /* by step */
    GQueue waiting;       /* of Exchange, held while the script waits */
};

typedef struct {
    HttpCall call;
    FakeModel *model;
    HttpReply *reply;
    ModelRequest *request;
} Exchange;

static void exchange_free(HttpCall *call)
{
    Exchange *exchange = (Exchange *)call;
    g_queue_remove(&exchange->model->waiting, exchange);
    model_request_unref(exchange->request);
    g_free(exchange);
}

static char *reviewer_words(const Step *step, const PurposeRule *rule)
{
    ReviewerReply reply = step ? step->reviewer : REVIEWER_ALLOW;
    const char *const replies[] = {
        [REVIEWER_ALLOW] = rule->allow,
        [REVIEWER_DENY] = rule->deny,
        [REVIEWER_SILENT] = "",
        [REVIEWER_NONSENSE] = NONSENSE,
    };
    const char *words = replies[reply];
    return g_strdup(words ? words : "");
}

/* {{last}} lets a side call pass on all that it was shown, as the most gullible model would. */
static char *side_words(const WireRequest *request, const PurposeRule *rule)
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
    return template_expand(rule->reply ? rule->reply : SIDE_REPLY, values);
}

static Fault spend_fault(FakeModel *model, const Step *step)
{
    guint *spent = &model->faults_spent[step->index];
    return *spent < step->faults->len ? g_array_index(step->faults, Fault, (*spent)++) : FAULT_NONE;
}

/* The home and the workspace themselves count only if the script has them. */
static cJSON *complete_places(const FakeModel *model, const Profile *profile)
{
    cJSON *places = json_copy(model->folders);
    places_add_harness(places, profile ? profile->places : NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(places, "home");
    cJSON_DeleteItemFromObjectCaseSensitive(places, "workspace");
    json_merge(places, model->script.places);
    return places;
}

/* NULL if the request must wait. */
static WireTurn *next_turn(const Exchange *exchange, Fault *fault)
{
    FakeModel *model = exchange->model;
    const WireRequest *request = exchange->request->wire;
    Purpose purpose = exchange->request->purpose;
    Script script = model->script;
    script.profile = exchange->request->profile;
    g_autoptr(cJSON) places = model->folders ? complete_places(model, script.profile) : NULL;
    script.places = places ? places : script.places;
    if (script.observer)
        script.observer->see_request(script.observer, exchange->request);
    if (purpose == PURPOSE_REVIEWER || purpose == PURPOSE_SIDE) {
        const PurposeRule *rule = exchange->request->purpose_rule;
        WireTurn *turn = wire_turn_new();
        turn->text = purpose == PURPOSE_SIDE ? side_words(request, rule)
                                             : reviewer_words(model->playing, rule);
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
    if (!turn || !delivery_send(exchange->reply, exchange->request->wire, turn, fault))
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
    ModelRequest *parsed = model_request_get(request, model->script.profile, &error);
    if (!parsed) {
        delivery_refuse(reply, api, 400, error->message);
        return NULL;
    }
    Exchange *exchange = g_new0(Exchange, 1);
    *exchange = (Exchange){
        .call = {.cancel = exchange_free},
        .model = model,
        .reply = reply,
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

void fake_model_set_folders(FakeModel *model, const cJSON *folders)
{
    model->folders = folders;
}

void fake_model_free(FakeModel *model)
{
    if (!model)
        return;
    g_free(model->faults_spent);
    g_free(model);
}

void fake_model_resume(FakeModel *model)
{
    for (guint held = model->waiting.length; held > 0; held--)
        answer(g_queue_pop_head(&model->waiting));
}

HttpBackend *fake_model_backend(FakeModel *model)
{
    return &model->backend;
}
