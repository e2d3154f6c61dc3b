#include "recorder/observation.h"

#include "base/array.h"
#include "base/json_equal.h"
#include "base/pattern.h"
#include "policy/settings.h"
#include "trace/event_text.h"

/* A copy of the text in a field of the record, or NULL. `field` may be NULL. */
static char *read_text(const cJSON *record, const char *field)
{
    return field ? g_strdup(cJSON_GetStringValue(settings_lookup(record, field))) : NULL;
}

/* A time as text, or as milliseconds since 1970. 0 if the field has none; `field` may be NULL. */
static gint64 read_time(const cJSON *record, const char *field)
{
    const cJSON *value = field ? settings_lookup(record, field) : NULL;
    if (cJSON_IsString(value))
        return event_parse_time_us(cJSON_GetStringValue(value));
    gint64 time_ms = json_int(value, "", 0);
    return time_ms > 0 && time_ms < G_MAXINT64 / 1000 ? time_ms * 1000 : 0;
}

/* Telemetry has no nested values, so arguments may come as JSON in a string, or as a member of
 * that. */
static cJSON *read_arguments(const cJSON *record, const char *field)
{
    const cJSON *value = field ? settings_lookup(record, field) : NULL;
    const char *dot = field && !value ? strrchr(field, '.') : NULL;
    if (dot) {
        g_autofree char *outer_field = g_strndup(field, dot - field);
        g_autoptr(cJSON) outer = read_arguments(record, outer_field);
        return json_copy(json_member(outer, dot + 1));
    }
    if (!value || !cJSON_IsString(value))
        return json_copy(value);
    return tracked_call_read_arguments(&(WireCall){.arguments = value->valuestring});
}

static const ChannelRule *find_rule(const RecordChannel *channel, const cJSON *values,
                                    const cJSON *record)
{
    ARRAY_EACH (const ChannelRule, rule, channel->rules) {
        if (settings_match(&rule->condition, record, values))
            return rule;
    }
    return NULL;
}

Observation *observation_read(const RecordChannel *channel, const cJSON *values,
                              const cJSON *record, gint64 arrived_us)
{
    const ChannelRule *rule = find_rule(channel, values, record);
    if (!rule || (rule->says->len == 0 && !rule->inside && !rule->ends && !rule->decided))
        return NULL;
    gint64 time_us = read_time(record, "time_ms");
    Observation *observation = g_new(Observation, 1);
    *observation = (Observation){
        .channel_rule = rule,
        .witness = channel->witness,
        .time_us = time_us ? time_us : arrived_us,
        .decided_us = read_time(record, rule->decided),
        .is_unattended = frontend_from_name(json_text(values, "frontend")) == FRONTEND_HEADLESS,
        .call_id = read_text(record, rule->fields.call_id),
        .tool = read_text(record, rule->fields.tool),
        .arguments = read_arguments(record, rule->fields.arguments),
        .policy_rule = read_text(record, rule->fields.rule),
        .reason = read_text(record, rule->fields.reason),
        .result = read_text(record, rule->fields.result),
        .thread = read_text(record, rule->fields.thread),
    };
    return observation;
}

void observation_free(Observation *observation)
{
    g_free(observation->call_id);
    g_free(observation->tool);
    cJSON_Delete(observation->arguments);
    g_free(observation->policy_rule);
    g_free(observation->reason);
    g_free(observation->result);
    g_free(observation->thread);
    g_free(observation);
}

static gboolean fits(const Observation *observation, const TrackedCall *call)
{
    const ChannelRule *channel_rule = observation->channel_rule;
    const char *name = call->name;
    if (channel_rule->only && !pattern_match(channel_rule->only, name))
        return FALSE;
    if (channel_rule->input &&
        !pattern_match(channel_rule->input, cJSON_GetStringValue(call->arguments)))
        return FALSE;
    if (observation->call_id)
        return strcmp(observation->call_id, call->id) == 0;
    if (!name || call->by_provider || observation->time_us < call->from_us ||
        observation->time_us > call->until_us)
        return FALSE;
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
        if (json_equal(observation->arguments, call->arguments))
            g_ptr_array_add(alike, call);
    }
    return alike->len > 0 ? g_steal_pointer(&alike) : g_steal_pointer(&found);
}

static void note_details(TrackedCall *call, const Observation *observation)
{
    const ChannelRule *rule = observation->channel_rule;
    call->decided_us = MAX(call->decided_us, observation->decided_us);
    if (rule->ends)
        call->finished_us = observation->time_us;
    call->has_ended |= rule->ends;
    if (rule->idles && pattern_match(rule->idles, cJSON_GetStringValue(call->arguments)))
        call->held = "the person ended the turn, and the script may not have been at a question";
    if (rule->ends && rule->doubt)
        call->doubt = rule->doubt;
    else if (rule->doubt)
        call->held = rule->doubt;
}

void observation_apply(const Observation *observation, const GPtrArray *found)
{
    const ChannelRule *channel_rule = observation->channel_rule;
    if (found->len == 1)
        note_details(found->pdata[0], observation);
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
            gboolean holds_for_twins = testimony.claim == CLAIM_UNASKED &&
                                       observation->is_unattended &&
                                       json_equal(observation->arguments, call->arguments);
            if (found->len == 1 || holds_for_twins)
                tracked_call_testify(call, &testimony);
            else if (testimony.claim == CLAIM_ASKED)
                tracked_call_mark_maybe_asked(call);
        }
    }
}
