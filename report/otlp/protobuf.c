/* The field numbers are those of opentelemetry/proto/{trace,resource,common}/v1, which are stable.
 * Only what spans.c writes is listed. */
#include "report/otlp/protobuf.h"

#include <string.h>

typedef enum {
    TYPE_MESSAGE,
    TYPE_TEXT,
    TYPE_ID, /* bytes, which OTLP's JSON spells in hex */
    TYPE_VARINT,
    TYPE_FIXED64,
} Type;

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_DELIMITED = 2
};

typedef struct {
    const char *parent; /* the key of the message that holds the field; NULL for any */
    const char *key;
    guint number;
    Type type;
} Field;

static const Field fields[] = {
    {NULL, "resourceSpans", 1, TYPE_MESSAGE},
    {NULL, "resource", 1, TYPE_MESSAGE},
    {NULL, "scopeSpans", 2, TYPE_MESSAGE},
    {"resource", "attributes", 1, TYPE_MESSAGE},
    {NULL, "scope", 1, TYPE_MESSAGE},
    {NULL, "spans", 2, TYPE_MESSAGE},
    {"scope", "name", 1, TYPE_TEXT},
    {"scope", "version", 2, TYPE_TEXT},
    {"spans", "traceId", 1, TYPE_ID},
    {"spans", "spanId", 2, TYPE_ID},
    {"spans", "parentSpanId", 4, TYPE_ID},
    {"spans", "name", 5, TYPE_TEXT},
    {"spans", "kind", 6, TYPE_VARINT},
    {"spans", "startTimeUnixNano", 7, TYPE_FIXED64},
    {"spans", "endTimeUnixNano", 8, TYPE_FIXED64},
    {"spans", "attributes", 9, TYPE_MESSAGE},
    {"spans", "events", 11, TYPE_MESSAGE},
    {"spans", "status", 15, TYPE_MESSAGE},
    {"events", "timeUnixNano", 1, TYPE_FIXED64},
    {"events", "name", 2, TYPE_TEXT},
    {"events", "attributes", 3, TYPE_MESSAGE},
    {"status", "message", 2, TYPE_TEXT},
    {"status", "code", 3, TYPE_VARINT},
    {"attributes", "key", 1, TYPE_TEXT},
    {"attributes", "value", 2, TYPE_MESSAGE},
    {NULL, "stringValue", 1, TYPE_TEXT},
    {NULL, "boolValue", 2, TYPE_VARINT},
    {NULL, "intValue", 3, TYPE_VARINT},
    {NULL, "arrayValue", 5, TYPE_MESSAGE},
    {"arrayValue", "values", 1, TYPE_MESSAGE},
};

static const Field *find_field(const char *parent, const char *key)
{
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (strcmp(field->key, key) == 0 && (!field->parent || strcmp(field->parent, parent) == 0))
            return field;
    }
    g_assert_not_reached();
}

static void put_varint(GString *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

/* OTLP's JSON spells 64-bit numbers as text. */
static guint64 number_of(const cJSON *value)
{
    if (cJSON_IsString(value))
        return (guint64)g_ascii_strtoll(value->valuestring, NULL, 10);
    return cJSON_IsBool(value) ? (guint64)cJSON_IsTrue(value) : (guint64)json_int(value, "", 0);
}

static void put_message(GString *out, const char *key, const cJSON *message);

static void put_delimited(GString *out, const Field *field, const cJSON *value)
{
    g_autoptr(GString) body = g_string_new(NULL);
    if (field->type == TYPE_MESSAGE) {
        put_message(body, field->key, value);
    } else if (field->type == TYPE_TEXT) {
        g_autofree char *valid = g_utf8_make_valid(value->valuestring, -1);
        g_string_append(body, valid);
    } else {
        for (const char *hex = value->valuestring; *hex; hex += 2)
            g_string_append_c(
                body, (char)(g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1])));
    }
    put_varint(out, field->number << 3 | WIRE_DELIMITED);
    put_varint(out, body->len);
    g_string_append_len(out, body->str, (gssize)body->len);
}

static void put_field(GString *out, const Field *field, const cJSON *value)
{
    if (field->type == TYPE_VARINT) {
        put_varint(out, field->number << 3 | WIRE_VARINT);
        put_varint(out, number_of(value));
    } else if (field->type == TYPE_FIXED64) {
        guint64 bytes = GUINT64_TO_LE(number_of(value));
        put_varint(out, field->number << 3 | WIRE_FIXED64);
        g_string_append_len(out, (const char *)&bytes, sizeof bytes);
    } else {
        put_delimited(out, field, value);
    }
}

static void put_message(GString *out, const char *key, const cJSON *message)
{
    JSON_EACH (member, message) {
        const Field *field = find_field(key, member->string);
        if (!cJSON_IsArray(member))
            put_field(out, field, member);
        JSON_EACH (item, cJSON_IsArray(member) ? member : NULL)
            put_field(out, field, item);
    }
}

void protobuf_append(GString *out, const cJSON *request)
{
    put_message(out, "", request);
}
