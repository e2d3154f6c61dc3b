/* The body has been parsed, so it is valid JSON, and its tree says what comes next in it. */
#include "wire/message_places.h"

#include <string.h>

#include "wire/codec.h"
#include "wire/dialect.h"
#include "wire/json_cache.h"

/* Past the bracket, comma or colon that comes next, and the space after it. */
static const char *skip_mark(const char *at, const char *end)
{
    while (at < end && !strchr("{[,:", *at))
        at++;
    at += at < end;
    while (at < end && g_ascii_isspace(*at))
        at++;
    return at;
}

/* From the start of `object` to the start of its `member`'s value. */
static const char *skip_to_member(const char *at, const char *end, const cJSON *object,
                                  const cJSON *member)
{
    JSON_EACH (each, object) {
        at = skip_mark(json_cache_skip_value(skip_mark(at, end), end), end);
        if (each == member)
            break;
        at = json_cache_skip_value(at, end);
    }
    return at;
}

GArray *message_places_find(const WireRequest *request, Slice body)
{
    const cJSON *array = wire_conversation(request);
    if (!cJSON_IsArray(array) || (guint)cJSON_GetArraySize(array) != request->messages->len)
        return NULL;
    const char *end = body.data + body.len;
    const char *at = body.data;
    const cJSON *holder = request->json;
    if (json_member(holder, array->string) != array) {
        holder = json_member(holder, dialect_of(request->api)->wrapper_key);
        at = skip_to_member(at, end, request->json, holder);
    }
    at = skip_to_member(at, end, holder, array);
    GArray *places = g_array_sized_new(FALSE, FALSE, sizeof(MessagePlace), request->messages->len);
    JSON_EACH (element, array) {
        const char *start = skip_mark(at, end);
        at = json_cache_skip_value(start, end);
        g_array_append_val(places, ((MessagePlace){start - body.data, at - body.data, element}));
    }
    return places;
}
