#include "run/harness_log.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "policy/glob.h"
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

static void read_line(const Testbed *testbed, Recorder *recorder, const cJSON *line,
                      gboolean from_file)
{
    ARRAY_EACH (const LogRule, rule, testbed->profile->witnesses.log) {
        const char *call_id = json_text(line, rule->call_id);
        if (!call_id || (from_file && rule->claim != CLAIM_RAN) || !signs_fit_log_rule(rule, line))
            continue;
        LogEntry entry = {g_strdup(call_id), rule};
        recorder_defer(recorder, testify_if_known, g_memdup2(&entry, sizeof entry));
    }
}

void harness_log_read_line(const Testbed *testbed, Recorder *recorder, const cJSON *line)
{
    read_line(testbed, recorder, line, FALSE);
}

static void read_file(const Testbed *testbed, Recorder *recorder, const char *path)
{
    g_autoptr(GBytes) content = rootfs_read(testbed->rootfs, path);
    gsize left = 0;
    const char *text = content ? g_bytes_get_data(content, &left) : NULL;
    for (const char *end; left > 0 && (end = memchr(text, '\n', left)); text = end + 1) {
        g_autoptr(cJSON) line = json_parse(text, end - text);
        read_line(testbed, recorder, line, TRUE);
        left -= end + 1 - text;
    }
}

void harness_log_read_files(const Testbed *testbed, Recorder *recorder)
{
    if (testbed->target->frontend != FRONTEND_TERMINAL)
        return;
    Folders folders = target_folders(testbed->target);
    const char *root = rootfs_root(testbed->rootfs);
    for (char **written = testbed->profile->witnesses.log_files; *written; written++) {
        g_autofree char *glob = folders_expand(&folders, *written);
        /* Only names are taken from the host's view; the rootfs opens them. */
        g_auto(GStrv) found = glob_find(root, glob + 1);
        for (char **path = found; *path; path++)
            read_file(testbed, recorder, *path + strlen(root));
    }
}
