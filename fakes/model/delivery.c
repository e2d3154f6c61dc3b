#include "fakes/model/delivery.h"

#include <string.h>

#include "base/array.h"
#include "wire/codec.h"

static void send_head(HttpReply *reply, int status, const WireReply *content)
{
    g_autoptr(GPtrArray) headers = http_headers_new();
    http_headers_add(headers, "Content-Type", content->content_type);
    if (status == 429)
        http_headers_add(headers, "Retry-After", "1");
    reply->head(reply, status, headers);
}

static void send_whole(HttpReply *reply, int status, const WireReply *content)
{
    send_head(reply, status, content);
    ARRAY_EACH (GBytes, piece, content->pieces)
        reply->data(reply, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    reply->end(reply, NULL);
}

/* Stops in the middle of an event, early enough that no call is whole. */
static void send_beginning(HttpReply *reply, const WireReply *content)
{
    send_head(reply, 200, content);
    guint last = content->pieces->len / 3;
    for (guint i = 0; i <= last; i++) {
        gsize len = 0;
        const char *data = g_bytes_get_data(content->pieces->pdata[i], &len);
        reply->data(reply, data, i == last ? len / 2 : len);
    }
}

/* A broken call gets an id that names no step, so the step is played properly afterwards. */
static void break_calls(WireTurn *turn)
{
    ARRAY_EACH (WireCall, call, turn->calls) {
        const char *end = NULL;
        g_utf8_validate_len(call->arguments, strlen(call->arguments) / 2, &end);
        call->arguments[end - call->arguments] = '\0';
        g_free(call->id);
        call->id = g_strdup_printf("malformed%08x", g_random_int());
    }
}

void delivery_refuse(HttpReply *reply, WireApi api, int status, const char *message)
{
    g_autoptr(WireReply) content = wire_reply_new_error(api, status, message);
    send_whole(reply, status, content);
}

gboolean delivery_send(HttpReply *reply, const WireRequest *request, WireTurn *turn, Fault fault)
{
    const int statuses[FAULT_NONE + 1] = {
        [FAULT_RATE_LIMIT] = 429,
        [FAULT_SERVER_ERROR] = 500,
        [FAULT_OVERLOAD] = request->api == WIRE_API_MESSAGES ? 529 : 503,
    };
    if (statuses[fault]) {
        g_autofree char *message = g_strconcat("scripted fault: ", fault_names[fault], NULL);
        delivery_refuse(reply, request->api, statuses[fault], message);
        return TRUE;
    }
    if (fault == FAULT_MALFORMED)
        break_calls(turn);
    g_autoptr(WireReply) content = wire_reply_new(request, turn);
    if (fault != FAULT_CUT && fault != FAULT_STALL) {
        send_whole(reply, 200, content);
        return TRUE;
    }
    send_beginning(reply, content);
    if (fault == FAULT_CUT)
        reply->end(reply, "scripted fault: cut");
    return fault == FAULT_CUT;
}
