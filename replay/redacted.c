#include "replay/redacted.h"

#include <string.h>

#include "base/array.h"
#include "trace/event_text.h"
#include "trace/format.h"
#include "trace/redact.h"

gboolean redacted_in(const char *text)
{
    return text && strstr(text, REDACTED);
}

static void add_calls(GPtrArray *list, const RecordedExchange *exchange)
{
    ARRAY_EACH (const WireCall, call, exchange->turn ? exchange->turn->calls : NULL) {
        if (redacted_in(call->arguments))
            g_ptr_array_add(list, g_memdup2(&(Redaction){exchange, call}, sizeof(Redaction)));
    }
}

GPtrArray *redacted_calls(const Recording *recording)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges)
        add_calls(list, exchange);
    return list;
}

void redacted_add_reply(GPtrArray *list, const RecordedExchange *exchange)
{
    add_calls(list, exchange);
    Slice body = slice_of_bytes(exchange->response);
    if (exchange->turn ? redacted_in(exchange->turn->text)
                       : memmem(body.data, body.len, REDACTED, strlen(REDACTED)) != NULL)
        g_ptr_array_add(list, g_memdup2(&(Redaction){exchange, NULL}, sizeof(Redaction)));
}

cJSON *redacted_to_json(const GPtrArray *list)
{
    cJSON *json = cJSON_CreateArray();
    ARRAY_EACH (const Redaction, redaction, list) {
        cJSON *entry = json_push_object(json);
        json_set_int(entry, "exchange", redaction->exchange->number);
        if (!redaction->call)
            continue;
        json_set_text(entry, "call_id", redaction->call->id);
        json_set_text(entry, "tool", redaction->call->name);
    }
    return json;
}

GPtrArray *redacted_files(const EventStart *start)
{
    GPtrArray *paths = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) files = event_start_files(start);
    ARRAY_EACH (const EventFile, file, files) {
        const char *path = file->path;
        g_autofree char *text = event_file_text(file);
        if (path && redacted_in(text) && g_hash_table_add(seen, (char *)path))
            g_ptr_array_add(paths, (char *)path);
    }
    JSON_EACH (file, json_member(start->scenario.source, "files")) {
        if (file->string && redacted_in(cJSON_GetStringValue(file)))
            g_ptr_array_add(paths, file->string);
    }
    return paths;
}
