#include "wire/bedrock.h"

#include <string.h>

#include "base/text.h"
#include "wire/eventstream.h"
#include "wire/sse.h"

#define MODEL_PREFIX "/model/"
#define UNWRAPPED_MARK ": " EVENTSTREAM_CONTENT_TYPE "\n\n"

/* Splits ".../model/ID/ACTION?query". A client may leave the slash in an ARN unescaped. */
static char *split_target(const char *target, char **action)
{
    g_autofree char *path = g_strndup(target, strcspn(target, "?"));
    const char *prefix = g_strrstr(path, MODEL_PREFIX);
    const char *id = prefix ? prefix + strlen(MODEL_PREFIX) : NULL;
    const char *slash = id ? strrchr(id, '/') : NULL;
    if (!slash)
        return NULL;
    *action = g_strdup(slash + 1);
    char *unescaped = g_uri_unescape_segment(id, slash, NULL);
    return unescaped ? unescaped : g_strndup(id, slash - id);
}

/* An id is [REGION.]MAKER.MODEL, and other makers' bodies differ. An inference profile's ARN or a
 * gateway's alias names no maker. */
static gboolean names_other_maker(const char *model)
{
    const char *dot = strchr(model, '.');
    return dot && g_ascii_isalpha(dot[1]) && !strstr(model, "anthropic") &&
           !strstr(model, "claude");
}

char *bedrock_read_target(const char *target, gboolean *stream)
{
    g_autofree char *action = NULL;
    g_autofree char *model = split_target(target, &action);
    gboolean streams = g_strcmp0(action, "invoke-with-response-stream") == 0;
    if (!model || (!streams && strcmp(action, "invoke") != 0) || names_other_maker(model))
        return NULL;
    if (stream)
        *stream = streams;
    return g_steal_pointer(&model);
}

static GBytes *decode_base64(const char *text)
{
    gsize len = 0;
    guchar *data = g_base64_decode(text, &len);
    return g_bytes_new_take(data, len);
}

GBytes *bedrock_unwrap_request(const char *target, GBytes *body)
{
    g_autofree char *action = NULL;
    g_free(split_target(target, &action));
    g_autoptr(cJSON) outer = g_strcmp0(action, "count-tokens") == 0 ? json_parse_bytes(body) : NULL;
    cJSON *wrapper = json_get(outer, "input.invokeModel");
    const char *encoded = json_text(wrapper, "body");
    g_autoptr(GBytes) decoded = encoded ? decode_base64(encoded) : NULL;
    cJSON *inner = decoded ? json_parse_bytes(decoded) : NULL;
    if (!inner)
        return g_bytes_ref(body);
    json_set(wrapper, "body", inner);
    char *text = json_print(outer);
    return g_bytes_new_take(text, strlen(text));
}

gboolean bedrock_is_stream(const char *target, GBytes *body)
{
    return strstr(target, MODEL_PREFIX) && eventstream_detect(body);
}

/* One event, named by its `type` as the Messages API names them. */
static void append_event(GString *sse, const char *text)
{
    g_autoptr(cJSON) event = json_parse(text, strlen(text));
    const char *type = json_text(event, "type");
    if (type && !strpbrk(type, "\r\n"))
        g_string_append_printf(sse, "event: %s\n", type);
    g_string_append(sse, "data: ");
    for (const char *at = text; *at; at++) {
        if (*at == '\r' || *at == '\n')
            g_string_append(sse, "\ndata: ");
        else
            g_string_append_c(sse, *at);
    }
    g_string_append(sse, "\n\n");
}

static const char *header_text(const EventstreamMessage *message, const char *name)
{
    return cJSON_GetStringValue(json_member(message->headers, name));
}

/* An exception is one that the operation declares, and has a payload; an error has only headers. */
static void set_error(cJSON *event, const EventstreamMessage *message, const cJSON *payload)
{
    const char *type = header_text(message, ":exception-type");
    type = type ? type : header_text(message, ":error-code");
    if (!type)
        return;
    const char *text = header_text(message, ":error-message");
    text = text ? text : json_text(payload, "message");
    text = text ? text : json_text(payload, "Message");
    g_autofree char *told = g_strconcat(type, text ? ": " : NULL, text, NULL);
    json_set_text(event, "type", "error");
    cJSON *error = cJSON_AddObjectToObject(event, "error");
    json_set_text(error, "type", type);
    json_set_text(error, "message", told);
}

static char *unwrap_message(const EventstreamMessage *message)
{
    g_autoptr(cJSON) payload = json_parse_bytes(message->payload);
    const char *encoded = json_text(payload, "bytes");
    if (encoded && g_strcmp0(header_text(message, ":event-type"), "chunk") == 0) {
        g_autoptr(GBytes) decoded = decode_base64(encoded);
        return text_copy_bytes(decoded);
    }
    g_autoptr(cJSON) event = cJSON_CreateObject();
    set_error(event, message, payload);
    g_autofree char *text = text_copy_bytes(message->payload);
    cJSON *kept = cJSON_AddObjectToObject(event, "aws_message");
    json_set(kept, "headers", json_copy(message->headers));
    json_set(kept, "payload",
             cJSON_IsObject(payload) ? g_steal_pointer(&payload) : cJSON_CreateString(text));
    return json_print(event);
}

GBytes *bedrock_unwrap_stream(GBytes *stream, GError **error)
{
    GString *sse = g_string_new(UNWRAPPED_MARK);
    for (gsize offset = 0; offset < g_bytes_get_size(stream);) {
        g_auto(EventstreamMessage) message = {0};
        if (!eventstream_read(stream, &offset, &message, error))
            break;
        g_autofree char *text = unwrap_message(&message);
        append_event(sse, text);
    }
    return g_string_free_to_bytes(sse);
}

GBytes *bedrock_wrap_event(const char *text, size_t len)
{
    g_autoptr(cJSON) headers = cJSON_CreateObject();
    json_set_text(headers, ":event-type", "chunk");
    json_set_text(headers, ":content-type", "application/json");
    json_set_text(headers, ":message-type", "event");
    g_autofree char *encoded = g_base64_encode((const guchar *)text, len);
    g_autofree char *payload = g_strconcat("{\"bytes\":\"", encoded, "\"}", NULL);
    return eventstream_write(headers, payload);
}

static GBytes *rewrap_event(const GString *data)
{
    g_autoptr(cJSON) event = json_parse(data->str, data->len);
    const cJSON *payload = json_get(event, "aws_message.payload");
    if (!payload)
        return bedrock_wrap_event(data->str, data->len);
    g_autofree char *text =
        cJSON_IsString(payload) ? g_strdup(payload->valuestring) : json_print(payload);
    return eventstream_write(json_get(event, "aws_message.headers"), text);
}

GPtrArray *bedrock_rewrap_stream(GBytes *sse)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(sse, &len);
    if (len < strlen(UNWRAPPED_MARK) || strncmp(text, UNWRAPPED_MARK, strlen(UNWRAPPED_MARK)) != 0)
        return NULL;
    GPtrArray *messages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GString) data = g_string_new(NULL);
    for (SseReader reader = sse_reader(text, len); sse_next(&reader, data);)
        g_ptr_array_add(messages, rewrap_event(data));
    return messages;
}
