#include "recorder/observation.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recorder/tracked_call.h"

void observation_free(Observation *observation)
{
    cJSON_Delete(observation->details);
    g_free(observation);
}

static gboolean fits(const Observation *observation, const TrackedCall *call)
{
    const char *name = json_text(call->event, "name");
    const char *wrapper = json_text(observation->rule, "inside");
    const char *id = json_text(observation->details, "call_id");
    const char *only = json_text(observation->rule, "only");
    const char *input = json_text(observation->rule, "input");
    if ((only && !pattern_match(only, name)) ||
        (input && !pattern_match(input, json_text(call->event, "arguments"))))
        return FALSE;
    if (id && !wrapper)
        return strcmp(id, call->id) == 0;
    if (!name || observation->time_us < call->from_us || observation->time_us > call->until_us)
        return FALSE;
    const char *tool = json_text(observation->details, "tool");
    return wrapper ? pattern_match(wrapper, name) : !tool || strcmp(tool, name) == 0;
}

GPtrArray *observation_find_calls(const Observation *observation, const GPtrArray *calls)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    const cJSON *arguments = json_member(observation->details, "arguments");
    ARRAY_EACH (TrackedCall, call, calls) {
        if (!fits(observation, call))
            continue;
        g_ptr_array_add(found, call);
        if (cJSON_Compare(arguments, json_member(call->event, "arguments"), TRUE))
            g_ptr_array_add(alike, call);
    }
    return alike->len > 0 ? g_steal_pointer(&alike) : g_steal_pointer(&found);
}

void observation_apply(const Observation *observation, const GPtrArray *found)
{
    JSON_EACH (said, json_member(observation->rule, "says")) {
        Testimony testimony = {
            .witness = observation->witness,
            .claim = text_index(claim_names, said->valuestring),
            .answer = json_text(observation->rule, "answer"),
            .by = json_text(observation->rule, "by"),
            .rule = json_text(observation->details, "rule"),
            .reason = json_text(observation->details, "reason"),
        };
        ARRAY_EACH (TrackedCall, call, found) {
            if (found->len == 1)
                tracked_call_testify(call, &testimony);
            else if (testimony.claim == CLAIM_ASKED)
                tracked_call_mark_maybe_asked(call);
        }
    }
}
