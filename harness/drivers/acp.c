/* The Agent Client Protocol, version 1. This client offers no file system and no terminal, so the
 * agent does everything with its own tools, behind its own gate. */
#include "base/array.h"
#include "harness/drivers/rpc.h"

#define PROTOCOL_VERSION 1

/* A request's id says which it is. Only a switch can be in flight beside another. */
typedef enum {
    REQUEST_INITIALIZE = 1,
    REQUEST_SESSION,
    REQUEST_MODE,
    REQUEST_PROMPT,
    REQUEST_SWITCH,
} Request;

typedef struct {
    DriverHost *host;
    const DriverSettings *settings;
    Event *session; /* NULL until there is one */
    gboolean ready;
    char *prompt; /* these two wait here until the session is ready */
    char *next_mode;
} Client;

static void *open_driver(DriverHost *host, const DriverSettings *settings)
{
    Client *client = g_new0(Client, 1);
    *client = (Client){.host = host, .settings = settings};
    cJSON *params = cJSON_CreateObject();
    json_set_int(params, "protocolVersion", PROTOCOL_VERSION);
    cJSON_AddObjectToObject(params, "clientCapabilities");
    cJSON *info = cJSON_AddObjectToObject(params, "clientInfo");
    json_set_text(info, "name", "gatepost");
    json_set_text(info, "version", GATEPOST_VERSION);
    rpc_request(host, REQUEST_INITIALIZE, "initialize", params);
    return client;
}

static void open_session(Client *client)
{
    cJSON *params = cJSON_CreateObject();
    json_set_text(params, "cwd", client->host->workspace);
    cJSON *servers = cJSON_AddArrayToObject(params, "mcpServers");
    ARRAY_EACH (const NamedText, url, client->settings->mcp_servers) {
        cJSON *server = json_push_object(servers);
        json_set_text(server, "type", "http");
        json_set_text(server, "name", url->name);
        json_set_text(server, "url", url->text);
        cJSON_AddArrayToObject(server, "headers");
    }
    const char *earlier = client->settings->load;
    if (earlier)
        json_set_text(params, "sessionId", earlier);
    rpc_request(client->host, REQUEST_SESSION, earlier ? "session/load" : "session/new", params);
}

static cJSON *session_params(const Client *client)
{
    cJSON *params = cJSON_CreateObject();
    json_set_text(params, "sessionId", client->session ? client->session->session.id : NULL);
    return params;
}

static void start_turn(Client *client)
{
    g_autofree char *text = g_steal_pointer(&client->prompt);
    cJSON *params = session_params(client);
    cJSON *block = json_push_object(cJSON_AddArrayToObject(params, "prompt"));
    json_set_text(block, "type", "text");
    json_set_text(block, "text", text);
    rpc_request(client->host, REQUEST_PROMPT, "session/prompt", params);
}

static void send_prompt(void *state, const char *text)
{
    Client *client = state;
    client->prompt = g_strdup(text);
    if (client->ready)
        start_turn(client);
}

static void ask_for_mode(Client *client, Request id, const char *mode)
{
    cJSON *params = session_params(client);
    json_set_text(params, "modeId", mode);
    rpc_request(client->host, id, "session/set_mode", params);
}

static void switch_to(void *state, const EventSession *wanted)
{
    Client *client = state;
    if (client->ready)
        ask_for_mode(client, REQUEST_SWITCH, wanted->mode);
    else
        client->next_mode = g_strdup(wanted->mode);
}

static void leave_session(void *state)
{
    Client *client = state;
    client->ready = FALSE;
    open_session(client);
}

static void begin_work(Client *client)
{
    client->ready = TRUE;
    client->host->describe(client->host,
                           client->session ? &client->session->session : &(EventSession){0});
    g_autofree char *mode = g_steal_pointer(&client->next_mode);
    if (client->prompt)
        start_turn(client);
    else
        ask_for_mode(client, REQUEST_SWITCH, mode);
}

/* An agent may quietly start in another mode than its arguments name. Asking for the mode outright
 * either sets it or fails aloud. */
static void adopt_session(Client *client, const cJSON *result)
{
    const char *earlier = client->settings->load;
    const char *id = earlier ? earlier : json_text(result, "sessionId");
    if (!id) {
        client->host->finish_turn(client->host, "session/new gave no session");
        return;
    }
    const char *mode = json_text(result, "modes.currentModeId");
    const char *wanted = client->settings->mode;
    EventSession session = {.id = id,
                            .mode = wanted ? wanted : mode,
                            .model = json_text(result, "models.currentModelId")};
    event_free(client->session);
    client->session = event_copy(&(Event){.kind = EVENT_SESSION, .session = session});
    if (!wanted || g_strcmp0(mode, wanted) == 0)
        begin_work(client);
    else
        ask_for_mode(client, REQUEST_MODE, wanted);
}

static void receive_response(Client *client, const cJSON *response)
{
    gint64 id = json_int(response, "id", 0);
    if (id == REQUEST_SWITCH) {
        g_autofree char *failure = rpc_describe_error(response);
        client->host->finish_switch(client->host, failure);
        return;
    }
    /* The protocol owns stdout, but an agent's stray line of JSON is no reason to give up. */
    if (id == 0 || (client->ready && id != REQUEST_PROMPT) || rpc_failed(client->host, response))
        return;
    if (id == REQUEST_INITIALIZE)
        open_session(client);
    else if (id == REQUEST_SESSION)
        adopt_session(client, json_member(response, "result"));
    else if (id == REQUEST_MODE)
        begin_work(client);
    else if (id == REQUEST_PROMPT && client->ready)
        client->host->finish_turn(client->host, NULL);
}

/* Option ids are each agent's own; their kinds are the protocol's. */
static const cJSON *choose_option(const cJSON *options, Answer answer)
{
    static const char *const kinds[][2] = {
        [ANSWER_REJECT] = {"reject_once", "reject_always"},
        [ANSWER_APPROVE] = {"allow_once", "allow_always"},
        [ANSWER_APPROVE_ALWAYS] = {"allow_always", "allow_once"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds[answer]); i++) {
        JSON_EACH (option, options) {
            if (json_is(option, "kind", kinds[answer][i]))
                return option;
        }
    }
    return NULL;
}

static cJSON *decide(DriverHost *host, const cJSON *params)
{
    DriverQuestion question = {.call_id = json_text(params, "toolCall.toolCallId")};
    const cJSON *option = choose_option(json_member(params, "options"), host->ask(host, &question));
    cJSON *result = cJSON_CreateObject();
    cJSON *outcome = cJSON_AddObjectToObject(result, "outcome");
    json_set_text(outcome, "outcome", option ? "selected" : "cancelled");
    if (option)
        json_set(outcome, "optionId", json_copy(json_member(option, "optionId")));
    return result;
}

/* The agent's request ids overlap ours, so a message with a method is never a response. */
static void receive(void *state, const cJSON *message)
{
    Client *client = state;
    if (!json_member(message, "method"))
        receive_response(client, message);
    else if (json_is(message, "method", "session/request_permission"))
        rpc_respond(client->host, message, decide(client->host, json_member(message, "params")));
    else if (json_member(message, "id"))
        rpc_respond(client->host, message, NULL);
}

static void close_driver(void *state)
{
    Client *client = state;
    event_free(client->session);
    g_free(client->prompt);
    g_free(client->next_mode);
    g_free(client);
}

const Driver driver_acp = {
    .open = open_driver,
    .prompt = send_prompt,
    .switch_to = switch_to,
    .leave_session = leave_session,
    .receive = receive,
    .close = close_driver,
};
