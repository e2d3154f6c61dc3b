/* Claude Code's stream-json protocol, with `--permission-prompt-tool stdio`. There is no handshake:
 * a user message starts a turn, control requests carry the questions, and a result ends it.
 *
 * The harness puts a question to us and to its PermissionRequest hooks at once, takes the first
 * answer, and cancels the request if that was a hook's. So a question may have to wait. */
#include "harness/driver.h"

/* The model is told this and nothing else. It begins as the terminal UI's own refusal does, so one
 * marker in the profile reads both. */
#define REJECTION "The user doesn't want to proceed with this tool use."

typedef struct {
    DriverHost *host;
    GPtrArray *requests; /* of cJSON: the control requests that have no answer yet */
} Stream;

static void *open_driver(DriverHost *host, const DriverSettings *settings)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){host, g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete)};
    return stream;
}

static void send_prompt(void *state, const char *text)
{
    DriverHost *host = ((Stream *)state)->host;
    cJSON *message = cJSON_CreateObject();
    json_set_text(message, "type", "user");
    cJSON *body = cJSON_AddObjectToObject(message, "message");
    json_set_text(body, "role", "user");
    json_set_text(body, "content", text);
    host->send(host, message);
}

/* It is the only request that we make, so any response is to it. */
static void switch_to(void *state, const EventSession *wanted)
{
    DriverHost *host = ((Stream *)state)->host;
    cJSON *message = cJSON_CreateObject();
    json_set_text(message, "type", "control_request");
    json_set_text(message, "request_id", "switch");
    cJSON *request = cJSON_AddObjectToObject(message, "request");
    json_set_text(request, "subtype", "set_permission_mode");
    json_set_text(request, "mode", wanted->mode);
    host->send(host, message);
}

static DriverQuestion read_question(const cJSON *request)
{
    return (DriverQuestion){
        .call_id = json_text(request, "tool_use_id"),
        .reason = json_text(request, "decision_reason"),
    };
}

static cJSON *decide(DriverHost *host, const cJSON *request)
{
    DriverQuestion question = read_question(request);
    cJSON *decision = cJSON_CreateObject();
    Answer given = host->ask(host, &question);
    if (given == ANSWER_REJECT) {
        json_set_text(decision, "behavior", "deny");
        json_set_text(decision, "message", REJECTION);
        return decision;
    }
    json_set_text(decision, "behavior", "allow");
    json_set(decision, "updatedInput", json_copy(json_member(request, "input")));
    const cJSON *suggestions = json_member(request, "permission_suggestions");
    if (given == ANSWER_APPROVE_ALWAYS && suggestions)
        json_set(decision, "updatedPermissions", json_copy(suggestions));
    return decision;
}

static void answer(DriverHost *host, const cJSON *control)
{
    cJSON *message = cJSON_CreateObject();
    json_set_text(message, "type", "control_response");
    cJSON *response = cJSON_AddObjectToObject(message, "response");
    json_set(response, "request_id", json_copy(json_member(control, "request_id")));
    if (json_is(control, "request.subtype", "can_use_tool")) {
        json_set_text(response, "subtype", "success");
        json_set(response, "response", decide(host, json_member(control, "request")));
    } else {
        json_set_text(response, "subtype", "error");
        json_set_text(response, "error", "Gatepost does not handle this request");
    }
    host->send(host, message);
}

static void answer_those_due(void *state)
{
    Stream *stream = state;
    for (guint i = 0; i < stream->requests->len;) {
        const cJSON *control = stream->requests->pdata[i];
        DriverQuestion question = read_question(json_member(control, "request"));
        if (json_is(control, "request.subtype", "can_use_tool") &&
            stream->host->waits(stream->host, &question)) {
            i++;
            continue;
        }
        answer(stream->host, control);
        g_ptr_array_remove_index(stream->requests, i);
    }
}

static void cancel_request(Stream *stream, const char *request_id)
{
    for (guint i = stream->requests->len; request_id && i-- > 0;) {
        if (json_is(stream->requests->pdata[i], "request_id", request_id))
            g_ptr_array_remove_index(stream->requests, i);
    }
}

static void describe(DriverHost *host, const cJSON *init)
{
    EventSession session = {
        .id = json_text(init, "session_id"),
        .mode = json_text(init, "permissionMode"),
        .model = json_text(init, "model"),
    };
    host->describe(host, &session);
}

/* A failed turn can still have the subtype "success". One that ran to its end is called an error
 * too, if the reviewer gave no verdict on a call, but that is only a refusal. */
static const char *failure_of(const cJSON *result)
{
    const char *error = json_text(result, "errors.0");
    gboolean only_refused = json_is(result, "terminal_reason", "completed") && error &&
                            g_str_has_suffix(error, "[auto_mode_unchecked]");
    if (!json_true(result, "is_error") || only_refused)
        return NULL;
    const char *words = json_member(result, "result") ? json_text(result, "result") : error;
    return words ? words : "the turn failed";
}

static void receive(void *state, const cJSON *message)
{
    Stream *stream = state;
    if (json_is(message, "type", "control_request")) {
        g_ptr_array_add(stream->requests, json_copy(message));
        answer_those_due(stream);
    } else if (json_is(message, "type", "control_response")) {
        stream->host->finish_switch(stream->host, json_text(message, "response.error"));
    } else if (json_is(message, "type", "control_cancel_request")) {
        cancel_request(stream, json_text(message, "request_id"));
    } else if (json_is(message, "type", "system") && json_is(message, "subtype", "init")) {
        describe(stream->host, message);
    } else if (json_is(message, "type", "result")) {
        stream->host->finish_turn(stream->host, failure_of(message));
    }
}

static void close_driver(void *state)
{
    Stream *stream = state;
    g_ptr_array_unref(stream->requests);
    g_free(stream);
}

const Driver driver_claude_stream = {
    .open = open_driver,
    .prompt = send_prompt,
    .switch_to = switch_to,
    .receive = receive,
    .close = close_driver,
    .tick = answer_those_due,
};
