#include "profile/signs.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"

const char *const purpose_names[] = {
    [PURPOSE_MAIN] = "main",
    [PURPOSE_SUBAGENT] = "subagent",
    [PURPOSE_REVIEWER] = "reviewer",
    [PURPOSE_SIDE] = "side",
    NULL,
};

static gboolean message_matches(const char *pattern, const WireMessage *message)
{
    ARRAY_EACH (const char, text, message->texts) {
        if (pattern_match(pattern, text))
            return TRUE;
    }
    return FALSE;
}

static gboolean system_matches(const char *pattern, const WireRequest *request)
{
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role == WIRE_ROLE_SYSTEM && message_matches(pattern, message))
            return TRUE;
    }
    return pattern_match(pattern, request->system);
}

static gboolean last_matches(const char *pattern, const WireRequest *request)
{
    for (guint i = request->messages->len; i-- > 0;) {
        const WireMessage *message = request->messages->pdata[i];
        if (message->role == WIRE_ROLE_USER)
            return message_matches(pattern, message);
    }
    return FALSE;
}

static gboolean offers(const char *name, const WireRequest *request)
{
    ARRAY_EACH (const WireTool, tool, request->tools) {
        if (g_strcmp0(tool->name, name) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A value that is not text is matched as JSON. */
static gboolean members_match(const cJSON *patterns, const cJSON *object)
{
    JSON_EACH (pattern, patterns) {
        const cJSON *value = json_get(object, pattern->string);
        g_autofree char *printed = value && !cJSON_IsString(value) ? json_print(value) : NULL;
        if (!pattern_match(pattern->valuestring, printed ? printed : cJSON_GetStringValue(value)))
            return FALSE;
    }
    return TRUE;
}

static gboolean shows(const cJSON *sign, const cJSON *headers, const WireRequest *request)
{
    const char *system = json_text(sign, "system");
    const char *last = json_text(sign, "last");
    const char *tool = json_text(sign, "offers");
    Maybe tools = json_maybe(sign, "tools");
    return (tools == MAYBE_UNKNOWN || (tools == MAYBE_TRUE) == (request->tools->len > 0)) &&
           (!tool || offers(tool, request)) &&
           members_match(json_member(sign, "headers"), headers) &&
           members_match(json_member(sign, "body"), request->json) &&
           (!last || last_matches(last, request)) && (!system || system_matches(system, request));
}

const cJSON *signs_find(const Profile *profile, const char *section, const cJSON *headers,
                        const WireRequest *request)
{
    JSON_EACH (sign, profile ? json_member(profile->data, section) : NULL) {
        if (shows(sign, headers, request))
            return sign;
    }
    return NULL;
}

Purpose signs_purpose(const Profile *profile, const cJSON *headers, const WireRequest *request)
{
    const cJSON *entry = signs_find(profile, "purposes", headers, request);
    return entry ? (Purpose)text_index(purpose_names, json_text(entry, "purpose")) : PURPOSE_MAIN;
}

const cJSON *signs_marker(const Profile *profile, const char *tool, const WireResult *result)
{
    JSON_EACH (marker, profile ? json_member(profile->data, "markers") : NULL) {
        const char *tools = json_text(marker, "tool");
        const char *match = json_text(marker, "match");
        Maybe error = json_maybe(marker, "error");
        if ((error == MAYBE_UNKNOWN || (error == MAYBE_TRUE) == (result->error == MAYBE_TRUE)) &&
            (!tools || pattern_match(tools, tool)) &&
            (!match || pattern_match(match, result->text)))
            return marker;
    }
    return NULL;
}
