/* Codex's app-server: JSON-RPC. The server's request ids overlap ours,
 * so a message with a method is never a reply. The `thread` setting is passed to thread/start
 * or, if it names a `threadId`, to thread/resume. */
#include "base/text.h"
#include "harness/drivers/codex_hooks.h"
#include "harness/drivers/rpc.h"

/* One request is in flight at a time, and its id says which. */
typedef enum {
    REQUEST_INITIALIZE = 1,
    REQUEST_THREAD,
    REQUEST_TURN,
} Request;

typedef struct {
    DriverHost *host;
    const DriverSettings *settings;
    char *thread_id;
    char *prompt; /* waits here until the thread exists */
    gboolean in_turn;
    cJSON *first_sandbox; /* the policy that the thread began with, and its writable folders */
    cJSON *overrides;     /* of each turn, after a switch */
} AppServer;

static void *open_driver(DriverHost *host, const DriverSettings *settings)
{
    AppServer *server = g_new0(AppServer, 1);
    server->host = host;
    server->settings = settings;
    server->overrides = cJSON_CreateObject();
    cJSON *params = cJSON_CreateObject();
    cJSON *client = cJSON_AddObjectToObject(params, "clientInfo");
    json_set_text(client, "name", "gatepost");
    json_set_text(client, "version", GATEPOST_VERSION);
    rpc_request(server->host, REQUEST_INITIALIZE, "initialize", params);
    return server;
}

static void start_thread(AppServer *server)
{
    rpc_notify(server->host, "initialized");
    cJSON *params = cJSON_CreateObject();
    json_merge(params, server->settings->thread);
    rpc_request(server->host, REQUEST_THREAD,
                json_member(params, "threadId") ? "thread/resume" : "thread/start", params);
}

static void switch_sandbox(AppServer *server, const EventSession *wanted)
{
    const cJSON *first = server->first_sandbox;
    const cJSON *base = json_member(server->overrides, "sandboxPolicy");
    base = base ? base : first;
    if (wanted->sandbox && !json_is(base, "type", wanted->sandbox))
        base = json_is(first, "type", wanted->sandbox) ? first : NULL;
    cJSON *policy = base ? json_copy(base) : cJSON_CreateObject();
    if (wanted->sandbox)
        json_set_text(policy, "type", wanted->sandbox);
    if (wanted->network)
        json_set_bool(policy, "networkAccess", g_str_equal(wanted->network, "enabled"));
    json_set(server->overrides, "sandboxPolicy", policy);
}

/* A turn's settings are given as it starts. */
static void switch_to(void *state, const EventSession *wanted)
{
    static const char *const unsaid[] = {"unknown", "granular", NULL};
    AppServer *server = state;
    const char *failure = server->in_turn ? "Codex cannot be told to during a turn" : NULL;
    if (text_index(unsaid, wanted->mode) >= 0 || text_index(unsaid, wanted->sandbox) >= 0)
        failure = "the trace does not say to what";
    if (!failure && wanted->mode)
        json_set_text(server->overrides, "approvalPolicy", wanted->mode);
    if (!failure && wanted->reviewer)
        json_set_text(server->overrides, "approvalsReviewer", wanted->reviewer);
    if (!failure && (wanted->sandbox || wanted->network))
        switch_sandbox(server, wanted);
    server->host->finish_switch(server->host, failure);
}

static void start_turn(AppServer *server)
{
    server->in_turn = TRUE;
    cJSON *params = json_copy(server->overrides);
    json_set_text(params, "threadId", server->thread_id);
    cJSON *input = json_push_object(cJSON_AddArrayToObject(params, "input"));
    json_set_text(input, "type", "text");
    json_set_text(input, "text", server->prompt);
    g_clear_pointer(&server->prompt, g_free);
    rpc_request(server->host, REQUEST_TURN, "turn/start", params);
}

static void send_prompt(void *state, const char *text)
{
    AppServer *server = state;
    server->prompt = g_strdup(text);
    if (server->thread_id)
        start_turn(server);
}

static void adopt_thread(AppServer *server, const cJSON *result)
{
    if (server->thread_id || !json_text(result, "thread.id")) {
        server->host->finish_turn(server->host, "thread/start gave no new thread");
        return;
    }
    server->thread_id = g_strdup(json_text(result, "thread.id"));
    server->first_sandbox = json_copy(json_member(result, "sandbox"));
    const cJSON *policy = json_member(result, "approvalPolicy");
    g_autofree char *detailed = cJSON_IsObject(policy) ? json_print(policy) : NULL;
    EventSession session = {
        .id = server->thread_id,
        .mode = detailed ? detailed : cJSON_GetStringValue(policy),
        .sandbox = json_text(result, "sandbox.type"),
        .model = json_text(result, "model"),
    };
    server->host->describe(server->host, &session);
    start_turn(server);
}

static void receive_reply(AppServer *server, const cJSON *reply)
{
    gint64 id = json_int(reply, "id", 0);
    if (rpc_failed(server->host, reply))
        return;
    if (id == REQUEST_INITIALIZE)
        start_thread(server);
    else if (id == REQUEST_THREAD)
        adopt_thread(server, json_member(reply, "result"));
}

static void fill_decision(cJSON *result, const cJSON *params, Answer given)
{
    static const char *const decisions[] = {
        [ANSWER_REJECT] = "decline",
        [ANSWER_APPROVE] = "accept",
        [ANSWER_APPROVE_ALWAYS] = "acceptForSession",
    };
    /* The terminal UI's "don't ask again" takes the proposed rule, where there is one. */
    const cJSON *rule = json_member(params, "proposedExecpolicyAmendment");
    if (given != ANSWER_APPROVE_ALWAYS || !cJSON_IsArray(rule)) {
        json_set_text(result, "decision", decisions[given]);
        return;
    }
    cJSON *decision = cJSON_AddObjectToObject(result, "decision");
    json_set(cJSON_AddObjectToObject(decision, "acceptWithExecpolicyAmendment"),
             "execpolicy_amendment", json_copy(rule));
}

static void fill_elicitation(cJSON *result, const cJSON *params, Answer given)
{
    json_set_text(result, "action", given != ANSWER_REJECT ? "accept" : "decline");
    json_set(result, "content", given != ANSWER_REJECT ? cJSON_CreateObject() : NULL);
}

static void fill_permissions(cJSON *result, const cJSON *params, Answer given)
{
    cJSON *granted = cJSON_AddObjectToObject(result, "permissions");
    if (given != ANSWER_REJECT)
        json_merge(granted, json_member(params, "permissions"));
}

static const struct {
    const char *method;
    void (*fill)(cJSON *result, const cJSON *params, Answer given);
} questions[] = {
    {"item/commandExecution/requestApproval", fill_decision},
    {"item/fileChange/requestApproval", fill_decision},
    {"item/permissions/requestApproval", fill_permissions},
    {"mcpServer/elicitation/request", fill_elicitation},
};

static void answer(AppServer *server, const cJSON *request)
{
    const cJSON *params = json_member(request, "params");
    DriverQuestion question = {
        .call_id = json_text(params, "itemId"),
        .reason = json_text(params, "reason"),
        .subject = json_text(params, "command"),
    };
    cJSON *result = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        if (!json_is(request, "method", questions[i].method))
            continue;
        result = cJSON_CreateObject();
        questions[i].fill(result, params, server->host->ask(server->host, &question));
    }
    rpc_respond(server->host, request, result);
}

static const char *failure_of(const cJSON *turn)
{
    if (!json_is(turn, "status", "failed"))
        return NULL;
    const char *words = json_text(turn, "error.message");
    return words ? words : "the turn failed";
}

static void end_turn(AppServer *server, const cJSON *turn)
{
    server->in_turn = FALSE;
    server->host->finish_turn(server->host, failure_of(turn));
}

static void receive(void *state, const cJSON *message)
{
    AppServer *server = state;
    if (!json_member(message, "method"))
        receive_reply(server, message);
    else if (json_member(message, "id"))
        answer(server, message);
    else if (json_is(message, "method", "turn/completed") &&
             json_is(message, "params.threadId", server->thread_id))
        end_turn(server, json_get(message, "params.turn"));
}

static void close_driver(void *state)
{
    AppServer *server = state;
    g_free(server->thread_id);
    g_free(server->prompt);
    cJSON_Delete(server->first_sandbox);
    cJSON_Delete(server->overrides);
    g_free(server);
}

const Driver driver_codex_app_server = {
    .open = open_driver,
    .prompt = send_prompt,
    .switch_to = switch_to,
    .receive = receive,
    .close = close_driver,
    .list_hooks = codex_hooks_list,
};
