/* A trace tells of a loss only in the words of a `warning`, so those are read here. */
#include "replay/flaw.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "trace/format.h"

/* Where recorder/socket_log.c cuts what a WebSocket sends into two exchanges. */
#define UNFRAMED_BYTES (1 << 20)

static const struct {
    const char *warning; /* its group is the exchange's number */
    const char *flaw;
    gboolean even_if_whole; /* the turn may have ended, and more have followed */
} losses[] = {
    {"\\Aexchange (\\d+): the response is cut", "only its first 64 MiB were recorded", TRUE},
    {"\\Aa body of exchange (\\d+) was cut", "it was cut when it was stored", TRUE},
    {"\\Aexchange (\\d+): cannot decode the response", "it could not be decompressed", FALSE},
    {"\\Aexchange (\\d+): the end of the response is not", "its end was not recorded", FALSE},
};

static gboolean holds_whole_turn(const RecordedExchange *exchange)
{
    return exchange->turn && exchange->turn->complete;
}

/* A stream that broke off cannot be decoded to its end, and breaks off again when it is served. */
static void read_warning(GPtrArray *exchanges, const char *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
        g_autofree char *digits = pattern_capture(losses[i].warning, message);
        gint64 number = digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
        ARRAY_EACH (RecordedExchange, exchange, digits ? exchanges : NULL) {
            gboolean harmless = !losses[i].even_if_whole &&
                                (holds_whole_turn(exchange) || exchange->event->http.error);
            if (exchange->number == number && !harmless)
                exchange->flaw = losses[i].flaw;
        }
    }
}

/* `dropped_seq` is the first event that says that traffic was dropped, or 0. */
static const char *find_flaw_of_transport(const RecordedExchange *exchange, gint64 dropped_seq)
{
    gsize len = 0;
    const char *body = g_bytes_get_data(exchange->response, &len);
    if (len && g_strstr_len(body, (gssize)MIN(len, sizeof "event: endpoint"), "event: endpoint"))
        return "it is a stream of MCP's old HTTP+SSE transport, which cannot be replayed";
    if (exchange->status != RECORDING_WEBSOCKET_STATUS || !len)
        return NULL;
    if (dropped_seq && exchange->event->seq > dropped_seq)
        return "some of the WebSocket's messages may not have been recorded";
    if (exchange->api == WIRE_API_RESPONSES)
        return NULL;
    if (len >= UNFRAMED_BYTES)
        return "its WebSocket messages were split between exchanges";
    return g_utf8_validate_len(body, len, NULL)
               ? NULL
               : "the trace does not say where its binary WebSocket messages end";
}

void flaw_mark_all(GPtrArray *exchanges, const GPtrArray *events, gboolean is_cut)
{
    gint64 dropped_seq = 0;
    const Event *last = NULL;
    ARRAY_EACH (const Event, event, events) {
        last = event;
        if (event->kind != EVENT_WARNING)
            continue;
        read_warning(exchanges, event->warning.message);
        if (!dropped_seq && g_strcmp0(event->warning.message, TRACE_DROPPED_TRAFFIC) == 0)
            dropped_seq = event->seq;
    }
    ARRAY_EACH (RecordedExchange, exchange, exchanges) {
        if (!exchange->flaw)
            exchange->flaw = find_flaw_of_transport(exchange, dropped_seq);
        if (!exchange->flaw && is_cut && exchange->event == last && !holds_whole_turn(exchange))
            exchange->flaw = "the trace stops where it would say whether that reply is whole";
    }
}
