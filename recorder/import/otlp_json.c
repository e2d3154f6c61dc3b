/* OTLP's JSON is protobuf's but for ids in hex. Some exporters use protobuf's own printer, so ids
 * may also be in base64 and enums by name, and either may write a 64-bit number as a string. */
#include "recorder/import/otlp_json.h"

#include <string.h>

#define TRACE_ID_BYTES 16
#define SPAN_ID_BYTES 8
#define STATUS_CODE_ERROR 2

static cJSON *plain_value(const cJSON *any);

static void add_pairs(cJSON *object, const cJSON *pairs)
{
    JSON_EACH (pair, pairs) {
        if (json_text(pair, "key"))
            json_set(object, json_text(pair, "key"), plain_value(json_member(pair, "value")));
    }
}

static cJSON *plain_value(const cJSON *any)
{
    const cJSON *value = cJSON_IsObject(any) ? json_first(any) : NULL;
    const char *digits = json_text(any, "intValue");
    if (json_member(any, "kvlistValue")) {
        cJSON *object = cJSON_CreateObject();
        add_pairs(object, json_get(any, "kvlistValue.values"));
        return object;
    }
    if (json_member(any, "arrayValue")) {
        cJSON *list = cJSON_CreateArray();
        JSON_EACH (item, json_get(any, "arrayValue.values"))
            cJSON_AddItemToArray(list, plain_value(item));
        return list;
    }
    cJSON *scalar = digits ? json_parse(digits, strlen(digits)) : json_copy(value);
    return scalar ? scalar : cJSON_CreateNull();
}

/* NULL if there is none. */
static char *read_id(const cJSON *span, const char *key, size_t id_len)
{
    const char *text = json_text(span, key);
    if (!text || !*text)
        return NULL;
    gsize len = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &len);
    if (len != id_len || !text[strspn(text, "0123456789abcdefABCDEF")])
        return g_ascii_strdown(text, -1);
    GString *hex = g_string_new(NULL);
    for (gsize i = 0; i < len; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    return g_string_free(hex, FALSE);
}

static gint64 read_time(const cJSON *span, const char *key)
{
    const char *digits = json_text(span, key);
    gint64 time_ns = digits ? g_ascii_strtoll(digits, NULL, 10) : json_int(span, key, 0);
    return MAX(time_ns, 0) / 1000;
}

static cJSON *read_attributes(const cJSON *span)
{
    cJSON *attributes = cJSON_CreateObject();
    JSON_EACH (event, json_member(span, "events")) {
        if (json_is(event, "name", "gen_ai.client.inference.operation.details"))
            add_pairs(attributes, json_member(event, "attributes"));
    }
    add_pairs(attributes, json_member(span, "attributes"));
    return attributes;
}

static OtlpSpan *read_span(const cJSON *json, const cJSON *scope)
{
    g_autofree char *trace_id = read_id(json, "traceId", TRACE_ID_BYTES);
    g_autofree char *id = read_id(json, "spanId", SPAN_ID_BYTES);
    g_autofree char *parent_id = read_id(json, "parentSpanId", SPAN_ID_BYTES);
    if (!trace_id || !id)
        return NULL;
    gint64 start_us = read_time(json, "startTimeUnixNano");
    gint64 end_us = read_time(json, "endTimeUnixNano");
    OtlpSpan *span = g_new(OtlpSpan, 1);
    *span = (OtlpSpan){
        .trace_id = g_strdup(trace_id),
        .id = g_strconcat(trace_id, "-", id, NULL),
        .parent_id = g_strconcat(trace_id, "-", parent_id, NULL),
        .name = g_strdup(json_text(json, "name")),
        .start_us = start_us,
        .end_us = MAX(start_us, end_us),
        .failed = json_int(json, "status.code", 0) == STATUS_CODE_ERROR ||
                  json_is(json, "status.code", "STATUS_CODE_ERROR"),
        .status_message = g_strdup(json_text(json, "status.message")),
        .is_ours = json_is(scope, "name", "gatepost"),
        .attributes = read_attributes(json),
    };
    span->failed |= otlp_span_text(span, "error.type") != NULL;
    return span;
}

guint otlp_json_read(const cJSON *request, GPtrArray *spans)
{
    guint without_ids = 0;
    JSON_EACH (of_resource, json_member(request, "resourceSpans")) {
        JSON_EACH (of_scope, json_member(of_resource, "scopeSpans")) {
            JSON_EACH (json, json_member(of_scope, "spans")) {
                OtlpSpan *span = read_span(json, json_member(of_scope, "scope"));
                if (span)
                    g_ptr_array_add(spans, span);
                without_ids += !span;
            }
        }
    }
    return without_ids;
}

void otlp_span_free(OtlpSpan *span)
{
    g_free(span->trace_id);
    g_free(span->id);
    g_free(span->parent_id);
    g_free(span->name);
    g_free(span->status_message);
    cJSON_Delete(span->attributes);
    g_free(span);
}

const char *otlp_span_text(const OtlpSpan *span, const char *key)
{
    const char *text = cJSON_GetStringValue(json_member(span->attributes, key));
    return text && *text ? text : NULL;
}

cJSON *otlp_json_unquote(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    g_autoptr(cJSON) parsed = text ? json_parse(text, strlen(text)) : NULL;
    if (cJSON_IsObject(parsed) || cJSON_IsArray(parsed))
        return g_steal_pointer(&parsed);
    return cJSON_IsNull(value) ? NULL : json_copy(value);
}

cJSON *otlp_span_copy_value(const OtlpSpan *span, const char *key)
{
    return otlp_json_unquote(json_member(span->attributes, key));
}
