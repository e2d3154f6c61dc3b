#include "replay/recording.h"

#include "base/array.h"
#include "base/error.h"
#include "net/backend.h"
#include "profile/identify.h"
#include "replay/flaw.h"
#include "trace/event_launch.h"

/* How many exchanges are looked at to tell the harness of a trace that does not name it. */
#define IDENTIFYING_EXCHANGES 8

static const EventStart no_start;

static void exchange_free(gpointer data)
{
    RecordedExchange *exchange = data;
    g_bytes_unref(exchange->response);
    wire_turn_free(exchange->turn);
    g_free(exchange);
}

static gboolean can_be_replayed(const EventHttp *http)
{
    return http->method && http->path &&
           (http->status == RECORDING_WEBSOCKET_STATUS || (http->status == 0 && http->error) ||
            (http->status >= 200 && http->status <= 599));
}

/* Takes `event`. */
static void add_event(Recording *recording, Event *event)
{
    GPtrArray *exchanges = recording->exchanges;
    g_ptr_array_add(recording->events, event);
    if (event->kind == EVENT_START && recording->start == &no_start) {
        recording->start = &event->start;
    } else if (event->kind == EVENT_EXCHANGE && can_be_replayed(&event->http)) {
        RecordedExchange *exchange = g_new(RecordedExchange, 1);
        *exchange = (RecordedExchange){
            .event = event,
            .number = event->exchange,
            .method = event->http.method,
            .path = event->http.path,
            .status = (int)event->http.status,
            .abandoned = event->http.status != RECORDING_WEBSOCKET_STATUS &&
                         g_strcmp0(event->http.error, HTTP_CLIENT_LEFT) == 0,
            .purpose = PURPOSE_MAIN,
            .api = wire_api_for_target(event->http.path),
        };
        g_ptr_array_add(exchanges, exchange);
    } else if (event->kind == EVENT_MODEL_TURN && exchanges->len) {
        /* It follows its exchange. */
        RecordedExchange *exchange = exchanges->pdata[exchanges->len - 1];
        if (exchange->number == event->exchange && event->turn.purpose != PURPOSE_NONE)
            exchange->purpose = event->turn.purpose;
    }
}

/* What precedes the first call is the recording's starting point. */
static void apply_launches(Recording *recording)
{
    recording->command_start = recording->start;
    recording->launched = *recording->start;
    recording->start = &recording->launched;
    ARRAY_EACH (const Event, event, recording->events) {
        if (event->kind == EVENT_TOOL_CALL && !event->call.provider)
            return;
        if (event->kind == EVENT_LAUNCH)
            event_launch_apply(&recording->launched, &event->start);
    }
}

static gboolean has_answer(const Recording *recording)
{
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (exchange->status)
            return TRUE;
    }
    return FALSE;
}

static const char *advise_on_no_traffic(const Recording *recording)
{
    ARRAY_EACH (const Event, event, recording->events) {
        if (event->kind == EVENT_MCP && g_strcmp0(event->mcp.transport, "stdio") == 0)
            return "an MCP server on stdio runs as usual in a replay, so record the command that "
                   "starts it with `gatepost record`, and add --mcp URL for a server over HTTP";
    }
    return "to run its calls on a harness, make a scenario of them with `gatepost scenario`";
}

static gboolean check_state(Recording *recording, GError **error)
{
    const char *problem = trace_reader_problem(recording->reader);
    TraceState state = trace_reader_state(recording->reader);
    if (state == TRACE_OPEN)
        return error_set(error, ERROR_INPUT, "%s; replay it once the recording has ended", problem);
    if (state == TRACE_CORRUPT)
        return error_set(error, ERROR_INPUT, "%s", problem);
    if (!has_answer(recording) && problem)
        return error_set(error, ERROR_INPUT, "%s, and holds no reply to replay", problem);
    if (!has_answer(recording))
        return error_set(error, ERROR_INPUT, "%s holds no model traffic to replay; %s",
                         recording->path, advise_on_no_traffic(recording));
    if (problem)
        recording->warning = g_strconcat(problem, "; it is replayed as far as it goes", NULL);
    return TRUE;
}

static gboolean read_replies(Recording *recording, GError **error)
{
    ARRAY_EACH (RecordedExchange, exchange, recording->exchanges) {
        exchange->response =
            trace_reader_body(recording->reader, exchange->number, TRACE_RESPONSE, error);
        if (!exchange->response)
            return FALSE;
        if (exchange->api != WIRE_API_NONE && exchange->status < 300 &&
            g_bytes_get_size(exchange->response) > 0)
            exchange->turn = wire_turn_parse(exchange->api, exchange->response);
    }
    return TRUE;
}

static const char *name_harness(const Recording *recording)
{
    const char *name = recording->start->harness;
    for (guint i = 0; !name && i < MIN(recording->exchanges->len, IDENTIFYING_EXCHANGES); i++) {
        const RecordedExchange *exchange = recording->exchanges->pdata[i];
        g_autoptr(GBytes) body = recording_request(recording, exchange, NULL);
        g_autoptr(WireRequest) request =
            body ? wire_request_parse(exchange->api, exchange->path, body, NULL) : NULL;
        const Profile *profile =
            request ? identify_harness(exchange->event->http.request_headers, request) : NULL;
        name = profile ? profile->name : NULL;
    }
    return name;
}

static int by_number(gconstpointer left, gconstpointer right)
{
    gint64 first = (*(RecordedExchange *const *)left)->number;
    gint64 second = (*(RecordedExchange *const *)right)->number;
    return (first > second) - (first < second);
}

Recording *recording_load(const char *path, GError **error)
{
    g_autoptr(Recording) recording = g_new0(Recording, 1);
    recording->path = g_strdup(path);
    recording->start = &no_start;
    recording->events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    recording->exchanges = g_ptr_array_new_with_free_func(exchange_free);
    recording->reader = trace_reader_open(path, error);
    if (!recording->reader)
        return NULL;
    for (Event *event; (event = trace_reader_read(recording->reader));)
        add_event(recording, event);
    apply_launches(recording);
    g_ptr_array_sort(recording->exchanges, by_number);
    if (!check_state(recording, error) || !read_replies(recording, error))
        return NULL;
    flaw_mark_all(recording->exchanges, recording->events,
                  trace_reader_state(recording->reader) == TRACE_CUT);
    const char *harness = name_harness(recording);
    recording->profile = harness ? profile_load_builtin(harness, NULL) : NULL;
    if (recording->profile)
        profile_select_version(recording->profile, recording->start->version);
    return g_steal_pointer(&recording);
}

void recording_free(Recording *recording)
{
    if (!recording)
        return;
    g_free(recording->path);
    trace_reader_free(recording->reader);
    g_ptr_array_unref(recording->events);
    g_ptr_array_unref(recording->exchanges);
    profile_free(recording->profile);
    g_free(recording->warning);
    g_free(recording);
}

const char *recording_server(const Recording *recording, const RecordedExchange *exchange)
{
    const char *origin = exchange->event->http.origin;
    return origin ? origin : recording->command_start->upstream;
}

GBytes *recording_request(const Recording *recording, const RecordedExchange *exchange,
                          GError **error)
{
    return trace_reader_body(recording->reader, exchange->number, TRACE_REQUEST, error);
}
