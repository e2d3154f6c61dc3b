#include "replay/rerun/script_channel.h"

#include "base/array.h"
#include "base/pattern.h"
#include "recorder/record/otlp.h"
#include "wire/coding.h"

/* The first channel of telemetry with a rule for what `tool` calls; with NULL, for any tool. */
static const RecordChannel *find_channel(const Profile *profile, const char *tool)
{
    ARRAY_EACH (const RecordChannel, channel, profile->record->channels) {
        ARRAY_EACH (const ChannelRule, rule, channel->rules) {
            if (channel->format == CHANNEL_FORMAT_OTLP && rule->inside &&
                (!tool || pattern_match(rule->inside, tool)))
                return channel;
        }
    }
    return NULL;
}

gboolean script_channel_is_needed(const ReplayScript *script, const Profile *profile)
{
    g_autoptr(GList) calls =
        audit_log_is_known(profile) ? g_hash_table_get_values(script->calls) : NULL;
    for (const GList *item = calls; item; item = item->next) {
        const char *tool = ((const ReplayCall *)item->data)->call->name;
        if (tool && find_channel(profile, tool))
            return TRUE;
    }
    return FALSE;
}

static void add_observation(CallTracker *tracker, void *observation, gint64 time_us)
{
    call_tracker_add_observation(tracker, observation);
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    const Run *run = ((const ScriptChannel *)backend)->run;
    const RecordChannel *channel = find_channel(run->testbed->profile, NULL);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "frontend", frontend_names[run->testbed->target->frontend]);
    g_autoptr(GBytes) body = wire_decode_partly(
        http_headers_get(request->headers, "Content-Encoding"), request->body, NULL);
    g_autoptr(cJSON) records = otlp_read_logs(body);
    JSON_EACH (record, records) {
        Observation *observation = observation_read(channel, values, record, g_get_real_time());
        const ChannelRule *rule = observation ? observation->channel_rule : NULL;
        if (rule && (rule->inside || rule->script))
            recorder_defer(run->recorder, add_observation, observation);
        else if (rule)
            observation_free(observation);
    }
    return http_reply_whole(reply, 200, "application/json", "{}", 2);
}

ScriptChannel script_channel_for(const Run *run)
{
    return (ScriptChannel){.backend.open = serve, .run = run};
}
