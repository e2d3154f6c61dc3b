/* One TeeExchange follows an exchange through both threads. The loop's thread fills in `response`
 * and then hands it over; `exchange` and `log` are the writer thread's, whose last task frees the
 * TeeExchange. */
#include "recorder/tee.h"

#include "base/array.h"
#include "recorder/socket_log.h"
#include "trace/format.h"

#define STATUS_SWITCHING 101

typedef struct {
    HttpReply reply; /* given to the backend */
    HttpCall call;   /* given to the client */
    Tee *tee;
    HttpReply *client;
    HttpCall *backend;
    HttpRequest *request;
    Capture response;
    char *failure;
    gboolean awaits_reply; /* to a message on a WebSocket */
    Exchange *exchange;
    SocketLog *log;
} TeeExchange;

typedef struct {
    TeeExchange *copy;
    GBytes *bytes;
    gboolean sent;
} Message;

/* The events of one task are written together. */
static RecorderState *begin_task(void *context, gint64 time_us)
{
    RecorderState *state = recorder_state_at(context, time_us);
    trace_series_hold(state->series);
    return state;
}

/* The receipts that are due go with them, unless a waiting task may have more to say of a call. */
static void end_task(RecorderState *state, const TeeExchange *copy)
{
    if (!state->driven && !worker_has_more(copy->tee->worker))
        call_tracker_settle_due(state->tracker);
    trace_series_release(state->series);
}

static void write_request(void *context, void *data, gint64 time_us)
{
    TeeExchange *copy = data;
    RecorderState *state = begin_task(context, time_us);
    copy->exchange = exchange_begin(state, copy->request);
    end_task(state, copy);
}

static void write_upgrade(void *context, void *data, gint64 time_us)
{
    TeeExchange *copy = data;
    exchange_end(recorder_state_at(context, time_us), g_steal_pointer(&copy->exchange),
                 &copy->response);
    copy->log = socket_log_new(context, copy->request);
}

static void write_message(void *context, void *data, gint64 time_us)
{
    g_autofree Message *message = data;
    g_autoptr(GBytes) bytes = message->bytes;
    RecorderState *state = begin_task(context, time_us);
    if (message->sent)
        socket_log_add_sent(message->copy->log, bytes);
    else
        socket_log_add_received(message->copy->log, bytes);
    end_task(state, message->copy);
}

static void write_end(void *context, void *data, gint64 time_us)
{
    g_autofree TeeExchange *copy = data;
    RecorderState *state = begin_task(context, time_us);
    copy->response.failure = copy->failure;
    if (copy->log)
        socket_log_close(copy->log, copy->failure);
    else
        exchange_end(state, copy->exchange, &copy->response);
    end_task(state, copy);
    capture_clear(&copy->response);
    http_request_unref(copy->request);
}

static void write_gap(void *context, void *data, gint64 time_us)
{
    g_atomic_int_set(&((Tee *)data)->warning_queued, FALSE);
    trace_series_warn_of_loss(recorder_state_at(context, time_us)->series, TRACE_DROPPED_TRAFFIC);
}

static gboolean has_room(Tee *tee)
{
    gboolean full = worker_is_full(tee->worker);
    if (full && g_atomic_int_compare_and_exchange(&tee->warning_queued, FALSE, TRUE))
        worker_push(tee->worker, write_gap, tee, 0);
    return !full;
}

static void copy_message(TeeExchange *copy, GBytes *bytes, gboolean sent)
{
    if (copy->response.status != STATUS_SWITCHING || !has_room(copy->tee))
        return;
    Message *message = g_new(Message, 1);
    *message = (Message){copy, g_bytes_ref(bytes), sent};
    worker_push(copy->tee->worker, write_message, message, g_bytes_get_size(bytes));
}

/* The TeeExchange may be freed as soon as this returns. */
static void hand_over(TeeExchange *copy, const char *failure)
{
    copy->failure = g_strdup(failure);
    size_t bytes = g_bytes_get_size(copy->request->body) + copy->response.body->len;
    worker_push(copy->tee->worker, write_end, copy, bytes);
}

static void announce_reply(const TeeExchange *copy)
{
    const Tee *tee = copy->tee;
    if (tee->before_reply && wire_api_for_target(copy->request->target) != WIRE_API_NONE)
        tee->before_reply(tee->data, copy->request);
}

static void on_head(HttpReply *reply, int status, const GPtrArray *headers)
{
    TeeExchange *copy = (TeeExchange *)reply;
    announce_reply(copy);
    copy->response.first_byte_us = g_get_real_time();
    copy->response.status = status;
    copy->response.headers = http_headers_new();
    ARRAY_EACH (const HttpHeader, header, headers)
        http_headers_add(copy->response.headers, header->name, header->value);
    if (status == STATUS_SWITCHING)
        worker_push(copy->tee->worker, write_upgrade, copy, 0);
    copy->client->head(copy->client, status, headers);
}

static gboolean on_data(HttpReply *reply, const char *data, size_t len)
{
    TeeExchange *copy = (TeeExchange *)reply;
    gboolean wants_more = copy->client->data(copy->client, data, len);
    capture_append(&copy->response, data, len);
    return wants_more;
}

static gboolean on_server_message(HttpReply *reply, GBytes *message, gboolean binary)
{
    TeeExchange *copy = (TeeExchange *)reply;
    if (copy->awaits_reply)
        announce_reply(copy);
    copy->awaits_reply = FALSE;
    copy_message(copy, message, FALSE);
    return copy->client->message(copy->client, message, binary);
}

/* Ending the client's half can start its next request, which must come after this in the trace. */
static void on_end(HttpReply *reply, const char *failure)
{
    TeeExchange *copy = (TeeExchange *)reply;
    HttpReply *client = copy->client;
    hand_over(copy, failure);
    client->end(client, failure);
}

static void on_hold(HttpReply *reply, gboolean held)
{
    http_reply_hold(((TeeExchange *)reply)->client, held);
}

static void on_server_close(HttpReply *reply, const WebSocketClose *close)
{
    HttpReply *client = ((TeeExchange *)reply)->client;
    if (client->closed)
        client->closed(client, close);
}

static TeeExchange *copy_of(HttpCall *call)
{
    return (TeeExchange *)((char *)call - offsetof(TeeExchange, call));
}

static void on_cancel(HttpCall *call)
{
    TeeExchange *copy = copy_of(call);
    copy->backend->cancel(copy->backend);
    hand_over(copy, HTTP_CLIENT_LEFT);
}

static void on_resume(HttpCall *call)
{
    HttpCall *backend = copy_of(call)->backend;
    if (backend->resume)
        backend->resume(backend);
}

static void on_client_message(HttpCall *call, GBytes *message, gboolean binary)
{
    TeeExchange *copy = copy_of(call);
    copy->awaits_reply = TRUE;
    copy_message(copy, message, TRUE);
    copy->backend->message(copy->backend, message, binary);
}

static void on_client_close(HttpCall *call, const WebSocketClose *close)
{
    HttpCall *backend = copy_of(call)->backend;
    if (backend->closed)
        backend->closed(backend, close);
}

static HttpCall *open_exchange(HttpBackend *front, HttpRequest *request, HttpReply *reply)
{
    Tee *tee = (Tee *)front;
    if (!has_room(tee))
        return tee->behind->open(tee->behind, request, reply);
    TeeExchange *copy = g_new0(TeeExchange, 1);
    copy->reply =
        (HttpReply){on_head, on_data, on_server_message, on_end, on_hold, on_server_close};
    copy->call = (HttpCall){on_cancel, on_resume, on_client_message, on_client_close};
    copy->tee = tee;
    copy->client = reply;
    copy->request = http_request_ref(request);
    capture_init(&copy->response);
    worker_push(tee->worker, write_request, copy, 0);
    HttpCall *backend = tee->behind->open(tee->behind, request, &copy->reply);
    if (!backend)
        return NULL;
    copy->backend = backend;
    return &copy->call;
}

void tee_init(Tee *tee, HttpBackend *behind, Worker *worker)
{
    *tee = (Tee){.front.open = open_exchange, .behind = behind, .worker = worker};
}
