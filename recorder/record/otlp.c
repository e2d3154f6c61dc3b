/* Field numbers are those of opentelemetry/proto/logs/v1/logs.proto and common/v1/common.proto. */
#include "recorder/record/otlp.h"

#include <string.h>

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5
};
enum {
    REQUEST_RESOURCE_LOGS = 1,
    RESOURCE_SCOPE_LOGS = 2,
    SCOPE_LOG_RECORDS = 2
};
enum {
    RECORD_TIME = 1,
    RECORD_ATTRIBUTES = 6,
    RECORD_OBSERVED_TIME = 11
};
enum {
    PAIR_KEY = 1,
    PAIR_VALUE = 2
};
enum {
    VALUE_STRING = 1,
    VALUE_BOOL = 2,
    VALUE_INT = 3
};

typedef struct {
    const guint8 *at;
    const guint8 *end;
} Span;

typedef struct {
    guint64 number;
    guint64 integer;
    Span bytes;
} Field;

static void set_time(cJSON *record, guint64 time_ns)
{
    if (time_ns && !json_member(record, "time_ms"))
        json_set_int(record, "time_ms", (gint64)(time_ns / 1000000));
}

static gboolean read_varint(Span *span, guint64 *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && span->at < span->end; shift += 7) {
        *value |= (guint64)(*span->at & 0x7f) << shift;
        if (!(*span->at++ & 0x80))
            return TRUE;
    }
    return FALSE;
}

static gboolean next_field(Span *span, Field *field)
{
    guint64 tag = 0;
    if (!read_varint(span, &tag))
        return FALSE;
    *field = (Field){.number = tag >> 3, .bytes = {span->at, span->at}};
    int type = (int)(tag & 7);
    if (type == WIRE_VARINT)
        return read_varint(span, &field->integer);
    guint64 len = type == WIRE_FIXED64 ? 8 : type == WIRE_FIXED32 ? 4 : G_MAXUINT64;
    if ((type == WIRE_BYTES && !read_varint(span, &len)) || len > (guint64)(span->end - span->at))
        return FALSE;
    field->bytes = (Span){span->at, span->at + len};
    span->at += len;
    for (int i = 0; type == WIRE_FIXED64 && i < 8; i++)
        field->integer |= (guint64)field->bytes.at[i] << (8 * i);
    return TRUE;
}

/* Moves to the next field of that number. */
static gboolean find_field(Span *span, guint64 number, Field *field)
{
    while (next_field(span, field)) {
        if (field->number == number)
            return TRUE;
    }
    return FALSE;
}

static char *span_text(Span span)
{
    return g_strndup((const char *)span.at, span.end - span.at);
}

static void read_binary_attribute(cJSON *record, Span pair)
{
    Field key;
    Field wrapper;
    Field value;
    Span again = pair;
    if (!find_field(&pair, PAIR_KEY, &key) || !find_field(&again, PAIR_VALUE, &wrapper) ||
        !next_field(&wrapper.bytes, &value))
        return;
    g_autofree char *name = span_text(key.bytes);
    g_autofree char *text = span_text(value.bytes);
    if (value.number == VALUE_STRING)
        json_set_text(record, name, text);
    else if (value.number == VALUE_BOOL)
        json_set_bool(record, name, value.integer != 0);
    else if (value.number == VALUE_INT)
        json_set_int(record, name, (gint64)value.integer);
}

static void read_binary_record(cJSON *record, Span span)
{
    for (Field field; next_field(&span, &field);) {
        if (field.number == RECORD_ATTRIBUTES)
            read_binary_attribute(record, field.bytes);
        else if (field.number == RECORD_TIME || field.number == RECORD_OBSERVED_TIME)
            set_time(record, field.integer);
    }
}

static void read_binary(cJSON *records, Span request)
{
    for (Field resource; find_field(&request, REQUEST_RESOURCE_LOGS, &resource);) {
        for (Field scope; find_field(&resource.bytes, RESOURCE_SCOPE_LOGS, &scope);) {
            for (Field entry; find_field(&scope.bytes, SCOPE_LOG_RECORDS, &entry);)
                read_binary_record(json_push_object(records), entry.bytes);
        }
    }
}

/* A 64-bit number is a string in this JSON. */
static guint64 read_json_time(const cJSON *entry, const char *key)
{
    const char *text = json_text(entry, key);
    return text ? g_ascii_strtoull(text, NULL, 10) : (guint64)json_int(entry, key, 0);
}

static void read_json_record(cJSON *record, const cJSON *entry)
{
    JSON_EACH (pair, json_member(entry, "attributes")) {
        const cJSON *value = json_first(json_member(pair, "value"));
        if (json_text(pair, "key") && value && !cJSON_IsObject(value))
            json_set(record, json_text(pair, "key"), json_copy(value));
    }
    set_time(record, read_json_time(entry, "timeUnixNano"));
    set_time(record, read_json_time(entry, "observedTimeUnixNano"));
    set_time(record, read_json_time(entry, "startTimeUnixNano"));
}

/* The keys are those of its three levels of lists. */
static void read_json(cJSON *records, const cJSON *request, const char *resources,
                      const char *scopes, const char *entries)
{
    JSON_EACH (resource, json_member(request, resources)) {
        JSON_EACH (scope, json_member(resource, scopes)) {
            JSON_EACH (entry, json_member(scope, entries))
                read_json_record(json_push_object(records), entry);
        }
    }
}

cJSON *otlp_read_logs(GBytes *body)
{
    cJSON *records = cJSON_CreateArray();
    gsize len = 0;
    const guint8 *data = g_bytes_get_data(body, &len);
    g_autoptr(cJSON) request = json_parse_bytes(body);
    if (!request && len > 0)
        read_binary(records, (Span){data, data + len});
    read_json(records, request, "resourceLogs", "scopeLogs", "logRecords");
    read_json(records, request, "resourceSpans", "scopeSpans", "spans");
    return records;
}
