#include "run/harness_log.h"

#include "base/array.h"
#include "base/pattern.h"
#include "profile/signs.h"

typedef struct {
    char *call_id;
    const LogRule *rule;
} LogEntry;

/* A log also names calls that no model made, as inside a script. Those get no receipt. */
static void testify_if_known(CallTracker *tracker, void *data, gint64 time_us)
{
    g_autofree LogEntry *entry = data;
    g_autofree char *call_id = entry->call_id;
    Testimony testimony = {
        .witness = "log", .claim = entry->rule->claim, .decider = entry->rule->decider};
    const TrackedCall *call = call_tracker_find(tracker, call_id);
    if (call && (!entry->rule->tool || pattern_match(entry->rule->tool, call->name)))
        call_tracker_testify(tracker, call_id, &testimony);
}

void harness_log_read_line(const Testbed *testbed, Recorder *recorder, const cJSON *line)
{
    ARRAY_EACH (const LogRule, rule, testbed->profile->witnesses.log) {
        const char *call_id = json_text(line, rule->call_id);
        if (!call_id || !signs_fit_log_rule(rule, line))
            continue;
        LogEntry entry = {g_strdup(call_id), rule};
        recorder_defer(recorder, testify_if_known, g_memdup2(&entry, sizeof entry));
    }
}
