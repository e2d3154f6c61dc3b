/* The part of codec.h that reads requests. */
#include "base/error.h"
#include "wire/codec.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/json_cache.h"

struct WireReader {
    JsonCache *cache;
    WireRequest *request; /* its `json` is the cache's */
    GPtrArray *items;     /* the nodes that its messages came from, only to be compared */
};

/* The array for the dialect's `read_message`, or NULL. */
static const cJSON *list_items(const WireRequest *request)
{
    const Dialect *dialect = dialect_of(request->api);
    const cJSON *items = dialect && dialect->read_message
                             ? json_member(request->json, dialect->conversation_key)
                             : NULL;
    return cJSON_IsArray(items) ? items : NULL;
}

static gboolean read_request(WireRequest *request, const char *target, GBytes *body, GError **error)
{
    const Dialect *dialect = dialect_of(request->api);
    if (!dialect)
        return error_set(error, ERROR_INPUT, "%s is not the path of a model API", target);
    if (!cJSON_IsObject(request->json))
        return error_set(error, ERROR_INPUT, "the request's body is not a JSON object");
    request->body_len = g_bytes_get_size(body);
    request->model = g_strdup(json_text(request->json, "model"));
    request->stream = json_true(request->json, "stream");
    if (!dialect->read_request(request, target))
        return error_set(error, ERROR_INPUT, "the request has no \"%s\"",
                         dialect->conversation_key);
    guint position = 0;
    JSON_EACH (item, list_items(request)) {
        if (position++ >= request->repeated)
            dialect->read_message(request, item);
    }
    conversation_pair(request);
    return TRUE;
}

WireRequest *wire_request_parse(WireApi api, const char *target, GBytes *body, GError **error)
{
    g_autoptr(WireRequest) request = wire_request_new(api);
    request->json = json_parse_bytes(body);
    return read_request(request, target, body, error) ? g_steal_pointer(&request) : NULL;
}

const char *wire_conversation_key(WireApi api)
{
    return dialect_of(api)->conversation_key;
}

WireReader *wire_reader_new(void)
{
    WireReader *reader = g_new0(WireReader, 1);
    reader->cache = json_cache_new();
    reader->items = g_ptr_array_new();
    return reader;
}

static void drop_request(WireReader *reader)
{
    if (reader->request)
        reader->request->json = NULL;
    g_clear_pointer(&reader->request, wire_request_free);
}

void wire_reader_free(WireReader *reader)
{
    if (!reader)
        return;
    drop_request(reader);
    json_cache_free(reader->cache);
    g_ptr_array_unref(reader->items);
    g_free(reader);
}

/* The cache makes the new tree before it frees the old, so a node at the same address is the same
 * node, and its message need not be read again. */
static void take_over_messages(WireReader *reader, WireRequest *request)
{
    WireRequest *earlier = reader->request;
    guint known = earlier && earlier->api == request->api ? reader->items->len : 0;
    const cJSON *item = json_first(list_items(request));
    for (; request->repeated < known && item == reader->items->pdata[request->repeated];
         item = item->next)
        request->repeated++;
    g_ptr_array_set_size(reader->items, (int)request->repeated);
    for (; item; item = item->next)
        g_ptr_array_add(reader->items, (cJSON *)item);
    if (known == 0)
        return;
    GPtrArray *none = request->messages;
    request->messages = earlier->messages;
    earlier->messages = none;
    g_ptr_array_set_size(request->messages, (int)request->repeated);
}

const WireRequest *wire_reader_parse(WireReader *reader, WireApi api, const char *target,
                                     GBytes *body, GError **error)
{
    WireRequest *request = wire_request_new(api);
    request->json = json_cache_parse(reader->cache, body);
    take_over_messages(reader, request);
    drop_request(reader);
    reader->request = request;
    return read_request(request, target, body, error) ? request : NULL;
}
