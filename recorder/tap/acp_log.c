/* An agent describes a call in a series of updates, each of which replaces some fields. A call is
 * reported when it ends or the agent moves on, since only then are its arguments sure to be whole.
 * Versions 1 and 2 of the protocol are both read, and their messages tell them apart. */
#include "recorder/tap/acp_log.h"

#include <string.h>

#include "base/text.h"
#include "trace/event_text.h"
#include "wire/mcp.h"

#define WITNESS "acp"

struct AcpLog {
    TapSink *sink;
    Event **start;
    gboolean alone;
    cJSON *requests; /* those that await an answer, by their keys */
    /* By id: chunks of `text` and `reasoning`, open `calls`, held `results`, the `mode` and
     * `model`, how many questions of this turn are `unplaced`, and the `answers` to those. */
    cJSON *sessions;
    gboolean is_v2; /* the answer to a prompt does not end its turn */
};

typedef void Handler(AcpLog *log, const cJSON *params, const cJSON *result);

static const struct {
    const char *kind;
    Answer answer;
} option_kinds[] = {
    {"allow_once", ANSWER_APPROVE},
    {"allow_always", ANSWER_APPROVE_ALWAYS},
    {"reject_once", ANSWER_REJECT},
    {"reject_always", ANSWER_REJECT},
};

AcpLog *acp_log_new(TapSink *sink, Event **start, gboolean alone)
{
    AcpLog *log = g_new0(AcpLog, 1);
    *log = (AcpLog){sink, start, alone, cJSON_CreateObject(), cJSON_CreateObject(), FALSE};
    return log;
}

static cJSON *member_or_new(cJSON *object, const char *key, cJSON *(*create)(void))
{
    if (!json_member(object, key))
        json_set(object, key, create());
    return json_member(object, key);
}

static cJSON *find_session(AcpLog *log, const cJSON *params)
{
    const char *id = json_text(params, "sessionId");
    return member_or_new(log->sessions, id ? id : "", cJSON_CreateObject);
}

static char *take_chunks(cJSON *session, const char *key)
{
    g_autoptr(cJSON) chunks = cJSON_DetachItemFromObjectCaseSensitive(session, key);
    if (!chunks)
        return NULL;
    GString *joined = g_string_new(NULL);
    JSON_EACH (chunk, chunks)
        g_string_append(joined, json_text(chunk, "text"));
    return g_string_free(joined, FALSE);
}

static void report_turn(AcpLog *log, cJSON *session, const char *stop_reason)
{
    g_autofree char *text = take_chunks(session, "text");
    g_autofree char *reasoning = take_chunks(session, "reasoning");
    if (!log->alone || (!text && !reasoning))
        return;
    EventTurn turn = {
        .purpose = PURPOSE_MAIN, .text = text, .reasoning = reasoning, .stop_reason = stop_reason};
    log->sink->event(log->sink, &(Event){.kind = EVENT_MODEL_TURN, .turn = turn});
}

/* Some agents put the tool's name and two underscores in front of the model's id. Returns the id
 * proper, which joins the call to the model's traffic. */
static const char *own_id(const cJSON *call)
{
    const char *id = json_text(call, "toolCallId");
    const char *divider = g_strrstr(id, "__");
    return divider && divider[2] ? divider + 2 : id;
}

/* The protocol has no name for a tool. The first title is the nearest thing to one. */
static char *tool_name(const cJSON *call)
{
    const char *id = json_text(call, "toolCallId");
    if (own_id(call) != id)
        return g_strndup(id, own_id(call) - id - strlen("__"));
    return g_strdup(json_text(call, "first_title"));
}

static void report_call(AcpLog *log, cJSON *call)
{
    if (json_true(call, "reported"))
        return;
    json_set_bool(call, "reported", TRUE);
    g_autofree char *name = tool_name(call);
    g_autofree char *began = log->alone ? event_print_time(json_int(call, "began_us", 0)) : NULL;
    Event event = {.kind = EVENT_TOOL_CALL, .time = began, .call_id = own_id(call)};
    event.call = (EventCall){
        .name = name ? name : "unnamed",
        .arguments = json_member(call, "rawInput"),
        .title = json_text(call, "title"),
        .tool_kind = json_text(call, "kind"),
    };
    log->sink->event(log->sink, &event);
}

static void testify(AcpLog *log, const cJSON *call, Testimony testimony)
{
    testimony.witness = WITNESS;
    log->sink->testify(log->sink, own_id(call), &testimony);
}

static char *result_text(const cJSON *call)
{
    g_autoptr(cJSON) blocks = cJSON_CreateArray();
    JSON_EACH (item, json_member(call, "content")) {
        const cJSON *content = json_member(item, "content");
        cJSON_AddItemToArray(blocks, json_copy(content ? content : item));
    }
    const cJSON *raw = json_member(call, "rawOutput");
    if (!json_first(blocks) && json_first(raw))
        return json_print(raw);
    return mcp_content_text(json_first(blocks) ? blocks : raw);
}

static void count_unplaced(cJSON *session, int more)
{
    json_set_int(session, "unplaced", MAX(json_int(session, "unplaced", 0) + more, 0));
}

static void note_answer(AcpLog *log, cJSON *call, Answer answer, gint64 time_us)
{
    testify(log, call, (Testimony){.claim = CLAIM_ASKED, .answer = answer, .decided_us = time_us});
    json_set_bool(call, "asked", TRUE);
    if (answer == ANSWER_NONE || answer == ANSWER_REJECT)
        json_set_bool(call, "rejected", TRUE);
}

/* An agent may ask about a command before it reports the call. */
static void place_earlier_answer(AcpLog *log, cJSON *session, cJSON *call)
{
    const char *command = json_text(call, "rawInput.command");
    cJSON *answers = json_member(session, "answers");
    JSON_EACH (answer, command && !json_true(call, "asked") ? answers : NULL) {
        if (!json_is(answer, "command", command))
            continue;
        note_answer(log, call, (Answer)json_int(answer, "answer", 0),
                    json_int(answer, "time_us", 0));
        cJSON_Delete(cJSON_DetachItemViaPointer(answers, answer));
        count_unplaced(session, -1);
        return;
    }
}

/* "failed" covers both a refusal and a tool that ran and failed, so it says nothing of the gate. */
static void end_call(AcpLog *log, cJSON *session, cJSON *call)
{
    gboolean failed = !json_is(call, "status", "completed");
    report_call(log, call);
    place_earlier_answer(log, session, call);
    if (!json_true(call, "asked") && !json_int(session, "unplaced", 0))
        testify(log, call, (Testimony){.claim = CLAIM_UNASKED});
    if (!failed && !json_true(call, "rejected"))
        testify(log, call, (Testimony){.claim = CLAIM_RAN});
    g_autofree char *text = result_text(call);
    Event event = {
        .kind = EVENT_TOOL_RESULT,
        .call_id = own_id(call),
        .result = {.text = text, .error = failed ? MAYBE_TRUE : MAYBE_FALSE},
    };
    /* What the model is told is the better result, so that gets until the end of the turn to come.
     */
    if (log->alone)
        log->sink->event(log->sink, &event);
    else
        cJSON_AddItemToArray(member_or_new(session, "results", cJSON_CreateArray),
                             event_to_json(&event));
}

/* Some agents never end a rejected call; others give its arguments only as they do. */
static void report_rejected(AcpLog *log, const cJSON *calls)
{
    JSON_EACH (call, calls) {
        if (json_true(call, "rejected"))
            report_call(log, call);
    }
}

/* A call's event has the time from which it waited for the person or, with no question, ran. */
static void note_beginning(cJSON *call)
{
    if (!json_true(call, "asked"))
        json_set_int(call, "began_us", g_get_real_time());
}

/* Lays `update` over the call that it names, and returns that call; NULL if it names none. */
static cJSON *update_call(AcpLog *log, cJSON *session, const cJSON *update)
{
    const char *id = json_text(update, "toolCallId");
    if (!id)
        return NULL;
    cJSON *calls = member_or_new(session, "calls", cJSON_CreateObject);
    if (!json_member(calls, id)) {
        report_rejected(log, calls);
        report_turn(log, session, NULL);
    }
    cJSON *call = member_or_new(calls, id, cJSON_CreateObject);
    if (!json_member(call, "began_us") ||
        (json_is(update, "status", "in_progress") && !json_is(call, "status", "in_progress")))
        note_beginning(call);
    if (json_is(update, "sessionUpdate", "tool_call_content_chunk")) {
        json_set_text(call, "toolCallId", id);
        if (!cJSON_IsArray(json_member(call, "content")))
            json_set(call, "content", cJSON_CreateArray());
        cJSON_AddItemToArray(json_member(call, "content"),
                             json_copy(json_member(update, "content")));
        return call;
    }
    static const char *const keys[] = {"toolCallId", "title",    "kind",     "status",
                                       "content",    "rawInput", "rawOutput"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *value = json_member(update, keys[i]);
        if (value && !cJSON_IsNull(value))
            json_set(call, keys[i], json_copy(value));
    }
    if (!json_text(call, "first_title"))
        json_set_text(call, "first_title", json_text(call, "title"));
    return call;
}

static void end_turn(AcpLog *log, cJSON *session, const char *stop_reason)
{
    JSON_EACH (call, json_member(session, "calls")) {
        report_call(log, call);
        place_earlier_answer(log, session, call);
    }
    cJSON *results = json_member(session, "results");
    while (json_first(results)) {
        g_autoptr(Event) result = event_from_json(cJSON_DetachItemFromArray(results, 0));
        log->sink->event(log->sink, result);
    }
    JSON_EACH (answer, json_member(session, "answers"))
        sink_warn(log->sink, "the agent asked a question that fits no one call: %s",
                  json_text(answer, "title"));
    cJSON_DeleteItemFromObjectCaseSensitive(session, "answers");
    json_set_int(session, "unplaced", 0);
    report_turn(log, session, stop_reason);
}

/* Either may be NULL. */
static void report_settings(AcpLog *log, cJSON *session, const char *mode, const char *model)
{
    if (mode)
        json_set_text(session, "mode", mode);
    if (model)
        json_set_text(session, "model", model);
    Event event = {.kind = EVENT_SESSION, .session = {.mode = mode, .model = model}};
    log->sink->event(log->sink, &event);
}

/* The value of the first config option of that category or else, as categories may be left out, of
 * that id. */
static const char *find_option(const cJSON *holder, const char *name)
{
    static const char *const keys[] = {"category", "id", "configId"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        JSON_EACH (option, json_member(holder, "configOptions")) {
            if (json_is(option, keys[i], name))
                return json_text(option, "currentValue");
        }
    }
    return NULL;
}

/* All the options are listed whenever one of them changes. */
static void report_options(AcpLog *log, cJSON *session, const cJSON *holder)
{
    const char *mode = find_option(holder, "mode");
    const char *model = find_option(holder, "model");
    if ((mode && !json_is(session, "mode", mode)) || (model && !json_is(session, "model", model)))
        report_settings(log, session, mode, model);
}

/* A whole message replaces what has come of it so far. */
static void add_text(cJSON *session, const char *key, const cJSON *update, gboolean is_whole)
{
    const char *id = json_text(update, "messageId");
    const cJSON *content = json_member(update, "content");
    if (!content)
        return;
    cJSON *chunks = member_or_new(session, key, cJSON_CreateArray);
    JSON_EACH (chunk, is_whole && id ? chunks : NULL) {
        if (json_is(chunk, "id", id))
            json_set_text(chunk, "text", "");
    }
    g_autofree char *text = mcp_content_text(content);
    cJSON *chunk = json_push_object(chunks);
    json_set_text(chunk, "id", id);
    json_set_text(chunk, "text", text);
}

/* While a session loads, updates retell its history, whose questions are not asked again. */
static void on_update(AcpLog *log, const cJSON *params, const cJSON *result)
{
    static const char *const ends[] = {"completed", "failed", "cancelled", NULL};
    cJSON *session = find_session(log, params);
    const cJSON *update = json_member(params, "update");
    const char *kind = json_text(update, "sessionUpdate");
    if (!kind)
        return;
    if (g_str_equal(kind, "current_mode_update"))
        report_settings(log, session, json_text(update, "currentModeId"), NULL);
    if (g_str_equal(kind, "config_option_update"))
        report_options(log, session, update);
    if (json_true(session, "loading"))
        return;
    if (g_str_has_prefix(kind, "agent_message"))
        add_text(session, "text", update, !g_str_has_suffix(kind, "_chunk"));
    if (g_str_has_prefix(kind, "agent_thought"))
        add_text(session, "reasoning", update, !g_str_has_suffix(kind, "_chunk"));
    if (g_str_equal(kind, "state_update") && json_is(update, "state", "idle"))
        end_turn(log, session, json_text(update, "stopReason"));
    cJSON *call = update_call(log, session, update);
    if (text_index(ends, json_text(call, "status")) < 0)
        return;
    end_call(log, session, call);
    cJSON_Delete(cJSON_DetachItemViaPointer(json_member(session, "calls"), call));
}

/* The part of a question that has its `toolCallId`, or NULL if it names no call. */
static const cJSON *find_subject(const cJSON *params)
{
    static const char *const paths[] = {"toolCall", "subject.toolCall", "subject"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (json_text(json_get(params, paths[i]), "toolCallId"))
            return json_get(params, paths[i]);
    }
    return NULL;
}

/* A question's `rawInput` may describe the permission, so it does not replace the call's own. */
static void on_question(AcpLog *log, const cJSON *params, const cJSON *result)
{
    cJSON *session = find_session(log, params);
    g_autoptr(cJSON) update = json_copy(find_subject(params));
    if (!update) {
        count_unplaced(session, 1);
        return;
    }
    const char *id = json_text(update, "toolCallId");
    const char *command = json_text(params, "subject.command");
    if (json_first(json_member(json_member(json_member(session, "calls"), id), "rawInput")))
        json_set(update, "rawInput", NULL);
    else if (command)
        json_set_text(member_or_new(update, "rawInput", cJSON_CreateObject), "command", command);
    cJSON *call = update_call(log, session, update);
    note_beginning(call);
    json_set_bool(call, "asked", TRUE);
}

static Answer find_answer(const cJSON *params, const cJSON *result)
{
    const char *chosen = json_text(result, "outcome.optionId");
    JSON_EACH (option, chosen ? json_member(params, "options") : NULL) {
        for (size_t i = 0; i < G_N_ELEMENTS(option_kinds); i++) {
            if (json_is(option, "optionId", chosen) &&
                json_is(option, "kind", option_kinds[i].kind))
                return option_kinds[i].answer;
        }
    }
    return ANSWER_NONE;
}

/* For a question that names no call: the only open one that it can be about, or NULL. */
static cJSON *find_only_candidate(const cJSON *session, const char *command)
{
    cJSON *found = NULL;
    JSON_EACH (call, json_member(session, "calls")) {
        if (json_true(call, "rejected") || (command && !json_is(call, "rawInput.command", command)))
            continue;
        if (found)
            return NULL;
        found = call;
    }
    return found;
}

static void on_answer(AcpLog *log, const cJSON *params, const cJSON *result)
{
    cJSON *session = find_session(log, params);
    Answer answer = find_answer(params, result);
    gint64 time_us = g_get_real_time();
    g_autoptr(cJSON) subject = json_copy(find_subject(params));
    if (subject) {
        cJSON *open = json_member(json_member(session, "calls"), json_text(subject, "toolCallId"));
        note_answer(log, open ? open : subject, answer, time_us);
        return;
    }
    const char *command = json_text(params, "subject.command");
    cJSON *call = find_only_candidate(session, command);
    if (call) {
        note_answer(log, call, answer, time_us);
        count_unplaced(session, -1);
        return;
    }
    const char *title = json_text(params, "title");
    cJSON *kept = json_push_object(member_or_new(session, "answers", cJSON_CreateArray));
    json_set_text(kept, "title", title ? title : "it has no title");
    json_set_text(kept, "command", command);
    json_set_int(kept, "answer", answer);
    json_set_int(kept, "time_us", time_us);
}

static void on_initialized(AcpLog *log, const cJSON *params, const cJSON *result)
{
    log->is_v2 = json_int(result, "protocolVersion", 1) >= 2;
    const cJSON *agent = json_member(result, json_member(result, "info") ? "info" : "agentInfo");
    g_autoptr(Event) event = *log->start;
    if (!event->start.harness)
        event->start.harness = json_text(agent, "name");
    event->start.version = json_text(agent, "version");
    *log->start = event_copy(event);
}

static void on_loading(AcpLog *log, const cJSON *params, const cJSON *result)
{
    json_set_bool(find_session(log, params), "loading", TRUE);
}

static void on_session(AcpLog *log, const cJSON *params, const cJSON *result)
{
    json_set_bool(find_session(log, params), "loading", FALSE);
    if (!result)
        return;
    if (json_text(params, "cwd")) {
        g_autoptr(Event) event = *log->start;
        event->start.workspace.path = json_text(params, "cwd");
        *log->start = event_copy(event);
    }
    const char *mode = find_option(result, "mode");
    const char *model = find_option(result, "model");
    report_settings(log, find_session(log, json_text(result, "sessionId") ? result : params),
                    mode ? mode : json_text(result, "modes.currentModeId"),
                    model ? model : json_text(result, "models.currentModelId"));
}

static void on_mode_set(AcpLog *log, const cJSON *params, const cJSON *result)
{
    if (result)
        report_settings(log, find_session(log, params), json_text(params, "modeId"), NULL);
}

static void on_model_set(AcpLog *log, const cJSON *params, const cJSON *result)
{
    if (result)
        report_settings(log, find_session(log, params), NULL, json_text(params, "modelId"));
}

static void on_option_set(AcpLog *log, const cJSON *params, const cJSON *result)
{
    report_options(log, find_session(log, params), result);
}

static void on_prompt(AcpLog *log, const cJSON *params, const cJSON *result)
{
    if (!log->alone)
        return;
    g_autofree char *text = mcp_content_text(json_member(params, "prompt"));
    log->sink->event(log->sink, &(Event){.kind = EVENT_PROMPT, .prompt.text = text});
}

static void on_prompt_answered(AcpLog *log, const cJSON *params, const cJSON *result)
{
    if (!log->is_v2 || json_text(result, "stopReason"))
        end_turn(log, find_session(log, params), json_text(result, "stopReason"));
}

/* `result` is NULL when the message is sent, and if the answer is an error or never comes. */
typedef struct {
    const char *method;
    JsonRpcPeer sender;
    Handler *sent;
    Handler *answered;
} Method;

static const Method methods[] = {
    {"initialize", JSONRPC_CLIENT, NULL, on_initialized},
    {"session/new", JSONRPC_CLIENT, NULL, on_session},
    {"session/load", JSONRPC_CLIENT, on_loading, on_session},
    {"session/resume", JSONRPC_CLIENT, on_loading, on_session},
    {"session/set_mode", JSONRPC_CLIENT, NULL, on_mode_set},
    {"session/set_model", JSONRPC_CLIENT, NULL, on_model_set},
    {"session/set_config_option", JSONRPC_CLIENT, NULL, on_option_set},
    {"session/prompt", JSONRPC_CLIENT, on_prompt, on_prompt_answered},
    {"session/update", JSONRPC_SERVER, on_update, NULL},
    {"session/request_permission", JSONRPC_SERVER, on_question, on_answer},
};

static const Method *find_method(const cJSON *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (json_is(message, "method", methods[i].method))
            return &methods[i];
    }
    return NULL;
}

static void take_response(AcpLog *log, JsonRpcPeer sender, const cJSON *response)
{
    g_autofree char *key = jsonrpc_key("", jsonrpc_other_peer(sender), json_member(response, "id"));
    g_autoptr(cJSON) request = cJSON_DetachItemFromObjectCaseSensitive(log->requests, key);
    if (!request)
        return;
    find_method(request)->answered(log, json_member(request, "params"),
                                   json_member(response, "result"));
    if (json_text(response, "error.message"))
        sink_warn(log->sink, "%s failed: %s", json_text(request, "method"),
                  json_text(response, "error.message"));
}

void acp_log_message(AcpLog *log, JsonRpcPeer sender, const cJSON *message)
{
    const Method *method = find_method(message);
    if (jsonrpc_kind(message) == JSONRPC_RESPONSE)
        take_response(log, sender, message);
    if (!method || method->sender != sender)
        return;
    if (method->sent)
        method->sent(log, json_member(message, "params"), NULL);
    if (method->answered && jsonrpc_kind(message) == JSONRPC_REQUEST) {
        g_autofree char *key = jsonrpc_key("", sender, json_member(message, "id"));
        json_set(log->requests, key, json_copy(message));
    }
}

void acp_log_finish(AcpLog *log)
{
    JSON_EACH (request, log->requests)
        find_method(request)->answered(log, json_member(request, "params"), NULL);
    JSON_EACH (session, log->sessions)
        end_turn(log, session, NULL);
    cJSON_Delete(log->requests);
    cJSON_Delete(log->sessions);
    g_free(log);
}
