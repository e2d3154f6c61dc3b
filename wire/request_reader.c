/* The part of codec.h that reads requests. */
#include "base/array.h"
#include "base/error.h"
#include "base/recent.h"
#include "wire/codec.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/json_cache.h"
#include "wire/tool_hash.h"

/* What is kept of the last request of one conversation. */
typedef struct {
    JsonCache *cache;
    WireRequest *request; /* its `json` is the cache's */
    GPtrArray *items;     /* the nodes that its messages came from, only to be compared */
} Parsed;

struct WireReader {
    Recent *recent;     /* of Parsed */
    const Parsed *last; /* the newest of them, or NULL */
};

const cJSON *wire_conversation(const WireRequest *request)
{
    const Dialect *dialect = dialect_of(request->api);
    if (!dialect)
        return NULL;
    const cJSON *items = json_member(request->json, dialect->conversation_key);
    if (items || !dialect->wrapper_key)
        return items;
    return json_member(json_member(request->json, dialect->wrapper_key), dialect->conversation_key);
}

/* The array for the dialect's `read_message`, or NULL. */
static const cJSON *list_items(const WireRequest *request)
{
    const cJSON *items = wire_conversation(request);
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

/* Its tree is the cache's. */
static void free_request(WireRequest *request)
{
    if (request)
        request->json = NULL;
    wire_request_free(request);
}

static Parsed *parsed_new(void)
{
    Parsed *parsed = g_new(Parsed, 1);
    *parsed = (Parsed){.cache = json_cache_new(), .items = g_ptr_array_new()};
    return parsed;
}

static void parsed_free(gpointer data)
{
    Parsed *parsed = data;
    free_request(parsed->request);
    json_cache_free(parsed->cache);
    g_ptr_array_unref(parsed->items);
    g_free(parsed);
}

WireReader *wire_reader_new(void)
{
    WireReader *reader = g_new0(WireReader, 1);
    reader->recent = recent_new(parsed_free);
    return reader;
}

void wire_reader_free(WireReader *reader)
{
    if (!reader)
        return;
    recent_free(reader->recent);
    g_free(reader);
}

/* The cache makes the new tree before it frees the old, so a node at the same address is the same
 * node, and its message need not be read again. */
static void take_over_messages(Parsed *parsed, WireRequest *request)
{
    WireRequest *earlier = parsed->request;
    guint known = earlier && earlier->api == request->api ? parsed->items->len : 0;
    const cJSON *item = json_first(list_items(request));
    for (; request->repeated < known && item == parsed->items->pdata[request->repeated];
         item = item->next)
        request->repeated++;
    g_ptr_array_set_size(parsed->items, (int)request->repeated);
    for (; item; item = item->next)
        g_ptr_array_add(parsed->items, (cJSON *)item);
    if (known == 0)
        return;
    GPtrArray *none = request->messages;
    request->messages = earlier->messages;
    earlier->messages = none;
    g_ptr_array_set_size(request->messages, (int)request->repeated);
}

/* For the same reason, a tool's hash need not be made again. */
static void hash_tools(WireRequest *request, const WireRequest *earlier)
{
    ARRAY_EACH (WireTool, tool, request->tools) {
        WireTool *same =
            earlier && tool_at < earlier->tools->len ? earlier->tools->pdata[tool_at] : NULL;
        tool->sha256 = same && same->definition == tool->definition ? g_steal_pointer(&same->sha256)
                                                                    : tool_hash(tool);
    }
}

const WireRequest *wire_reader_parse(WireReader *reader, WireApi api, const char *target,
                                     GBytes *body, GError **error)
{
    RecentMatch match = recent_find(reader->recent, body);
    Parsed *parsed = match.continues ? match.state : parsed_new();
    WireRequest *request = wire_request_new(api);
    request->json = json_cache_parse(parsed->cache, slice_of_bytes(body), match.copies);
    take_over_messages(parsed, request);
    gboolean is_read = read_request(request, target, body, error);
    hash_tools(request, parsed->request);
    if (parsed != reader->last)
        request->repeated = 0;
    if (!is_read)
        g_ptr_array_set_size(parsed->items, 0);
    free_request(parsed->request);
    parsed->request = request;
    reader->last = parsed;
    recent_add(reader->recent, &match, body, parsed);
    return is_read ? request : NULL;
}
