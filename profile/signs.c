#include "profile/signs.h"

#include "base/array.h"
#include "base/pattern.h"

static gboolean message_matches(const char *pattern, const WireMessage *message)
{
    ARRAY_EACH (const char, text, message->texts) {
        if (pattern_match(pattern, text))
            return TRUE;
    }
    return FALSE;
}

static gboolean system_matches(const Sign *sign, const WireRequest *request)
{
    for (guint i = request->messages->len; i-- > 0;) {
        const WireMessage *message = request->messages->pdata[i];
        if (message->role != WIRE_ROLE_SYSTEM)
            continue;
        if (message_matches(sign->system, message))
            return TRUE;
        if (sign->latest && message_matches(sign->latest, message))
            return FALSE;
    }
    return pattern_match(sign->system, request->system);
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
static gboolean members_match(const GPtrArray *patterns, const cJSON *object)
{
    ARRAY_EACH (const NamedText, pattern, patterns) {
        const cJSON *value = json_get(object, pattern->name);
        g_autofree char *printed = value && !cJSON_IsString(value) ? json_print(value) : NULL;
        if (!pattern_match(pattern->text, printed ? printed : cJSON_GetStringValue(value)))
            return FALSE;
    }
    return TRUE;
}

static gboolean shows(const Sign *sign, const cJSON *headers, const WireRequest *request)
{
    gboolean has_tools = request->tools->len > 0;
    return (sign->tools == MAYBE_UNKNOWN || (sign->tools == MAYBE_TRUE) == has_tools) &&
           (!sign->offers || offers(sign->offers, request)) &&
           members_match(sign->headers, headers) && members_match(sign->body, request->json) &&
           (!sign->last || last_matches(sign->last, request)) &&
           (!sign->system || system_matches(sign, request));
}

static gboolean shows_any(const GPtrArray *signs, const cJSON *headers, const WireRequest *request)
{
    ARRAY_EACH (const Sign, sign, signs) {
        if (shows(sign, headers, request))
            return TRUE;
    }
    return FALSE;
}

gboolean signs_show_harness(const Profile *profile, const cJSON *headers,
                            const WireRequest *request)
{
    return profile && shows_any(profile->identify, headers, request);
}

gboolean signs_show_sandboxed(const Profile *profile, const cJSON *headers,
                              const WireRequest *request)
{
    return profile && shows_any(profile->sandboxed, headers, request);
}

SandboxSigns signs_read_sandbox(const Profile *profile, const cJSON *headers,
                                const WireRequest *request, SandboxSigns earlier)
{
    gboolean is_silent = request->previous_id != NULL;
    ARRAY_EACH (const Sign, sign, profile ? profile->sandboxed : NULL)
        is_silent &= !sign->latest || !system_matches(&(Sign){.system = sign->latest}, request);
    if (is_silent || !profile)
        return earlier;
    const char *network = signs_find_setting(profile, SESSION_NETWORK, request);
    return (SandboxSigns){.is_on = shows_any(profile->sandboxed, headers, request),
                          .has_network = g_strcmp0(network, "enabled") == 0};
}

gboolean signs_show_dropped(const Profile *profile, const cJSON *headers,
                            const WireRequest *request)
{
    return profile && shows_any(profile->dropped, headers, request);
}

const RetryRule *signs_find_retry(const Profile *profile, const cJSON *headers,
                                  const WireRequest *request)
{
    ARRAY_EACH (const RetryRule, rule, profile ? profile->retries : NULL) {
        if (shows(&rule->sign, headers, request))
            return rule;
    }
    return NULL;
}

const PurposeRule *signs_find_purpose(const Profile *profile, const cJSON *headers,
                                      const WireRequest *request)
{
    ARRAY_EACH (const PurposeRule, rule, profile ? profile->purposes : NULL) {
        if (shows(&rule->sign, headers, request))
            return rule;
    }
    return NULL;
}

Purpose signs_purpose(const Profile *profile, const cJSON *headers, const WireRequest *request)
{
    const PurposeRule *rule = signs_find_purpose(profile, headers, request);
    return rule ? rule->purpose : PURPOSE_MAIN;
}

gboolean signs_is_note(const Profile *profile, const char *text)
{
    for (char **note = profile ? profile->notes : NULL; note && *note; note++) {
        if (pattern_match(*note, text))
            return TRUE;
    }
    return FALSE;
}

/* With a NULL `text`, only the signs that ask for no system message can fit. */
static const char *find_setting_in(const GPtrArray *signs, SessionSetting setting,
                                   const WireRequest *request, const char *text)
{
    ARRAY_EACH (const SessionSign, sign, signs) {
        gboolean fits = sign->setting == setting &&
                        (text ? sign->system && pattern_match(sign->system, text) : !sign->system);
        if (fits && members_match(sign->body, request->json))
            return sign->value;
    }
    return NULL;
}

/* A harness tells the model of a switch in a new message, and leaves the older ones in place. */
const char *signs_find_setting(const Profile *profile, SessionSetting setting,
                               const WireRequest *request)
{
    const GPtrArray *signs = profile ? profile->record->session : NULL;
    if (!signs || signs->len == 0)
        return NULL;
    const char *value = find_setting_in(signs, setting, request, NULL);
    for (guint i = request->messages->len; !value && i-- > 0;) {
        const WireMessage *message = request->messages->pdata[i];
        guint at = message->role == WIRE_ROLE_SYSTEM ? message->texts->len : 0;
        while (!value && at-- > 0)
            value = find_setting_in(signs, setting, request, message->texts->pdata[at]);
    }
    return value ? value : find_setting_in(signs, setting, request, request->system);
}

gboolean signs_fit_log_rule(const LogRule *rule, const cJSON *line)
{
    return members_match(rule->when, line) &&
           !(rule->unless->len > 0 && members_match(rule->unless, line));
}

const Marker *signs_find_marker(const Profile *profile, const char *tool, const cJSON *arguments,
                                const WireResult *result)
{
    gboolean failed = result->error == MAYBE_TRUE;
    ARRAY_EACH (const Marker, marker, profile ? profile->markers : NULL) {
        if ((marker->error == MAYBE_UNKNOWN || (marker->error == MAYBE_TRUE) == failed) &&
            (!marker->tool || pattern_match(marker->tool, tool)) &&
            members_match(marker->arguments, arguments) &&
            (!marker->match || pattern_match(marker->match, result->text)))
            return marker;
    }
    return NULL;
}
