#include "recorder/observation.h"

#include "base/array.h"
#include "base/pattern.h"
#include "recorder/tracked_call.h"

void observation_free(Observation *observation)
{
    g_free(observation->call_id);
    g_free(observation->tool);
    cJSON_Delete(observation->arguments);
    g_free(observation->policy_rule);
    g_free(observation->reason);
    g_free(observation);
}

static gboolean fits(const Observation *observation, const TrackedCall *call)
{
    const ChannelRule *channel_rule = observation->channel_rule;
    const char *name = call->name;
    if ((channel_rule->only && !pattern_match(channel_rule->only, name)) ||
        (channel_rule->input &&
         !pattern_match(channel_rule->input, cJSON_GetStringValue(call->arguments))))
        return FALSE;
    if (observation->call_id && !channel_rule->inside)
        return strcmp(observation->call_id, call->id) == 0;
    if (!name || observation->time_us < call->from_us || observation->time_us > call->until_us)
        return FALSE;
    if (channel_rule->inside)
        return pattern_match(channel_rule->inside, name);
    return !observation->tool || strcmp(observation->tool, name) == 0;
}

GPtrArray *observation_find_calls(const Observation *observation, const GPtrArray *calls)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    ARRAY_EACH (TrackedCall, call, calls) {
        if (!fits(observation, call))
            continue;
        g_ptr_array_add(found, call);
        if (cJSON_Compare(observation->arguments, call->arguments, TRUE))
            g_ptr_array_add(alike, call);
    }
    return alike->len > 0 ? g_steal_pointer(&alike) : g_steal_pointer(&found);
}

void observation_apply(const Observation *observation, const GPtrArray *found)
{
    const ChannelRule *channel_rule = observation->channel_rule;
    for (guint i = 0; i < channel_rule->says->len; i++) {
        Testimony testimony = {
            .witness = observation->witness,
            .claim = g_array_index(channel_rule->says, Claim, i),
            .answer = channel_rule->answer,
            .decider = channel_rule->decider,
            .rule = observation->policy_rule,
            .reason = observation->reason,
        };
        ARRAY_EACH (TrackedCall, call, found) {
            if (found->len == 1)
                tracked_call_testify(call, &testimony);
            else if (testimony.claim == CLAIM_ASKED)
                tracked_call_mark_maybe_asked(call);
        }
    }
}
